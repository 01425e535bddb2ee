package dev.rdmatrix.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rdmatrix.problem.Problem;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where an engine listens. Each kind prints as {@code DOCKER_HOST} would name it. */
sealed interface Address {
  /** What to try when no engine answers there. */
  String remedy();

  record Unix(Path socket) implements Address {
    @Override
    public String remedy() {
      return "start Docker or `podman system service`, or point DOCKER_HOST at one; in a checkout of rdmatrix, `scripts/engine start` makes a private one";
    }

    @Override
    public String toString() {
      return "unix://" + socket;
    }
  }

  /** An IPv6 host keeps its brackets. {@code prefix} goes before each request's path. */
  record Tcp(String host, int port, String prefix, Optional<Tls> tls) implements Address {
    @Override
    public String remedy() {
      return "check that an engine listens there"
          + tls.map(used -> " with TLS, and ca.pem, cert.pem and key.pem in " + used.folder())
              .orElse("; if it uses TLS, set DOCKER_TLS_VERIFY=1 and DOCKER_CERT_PATH");
    }

    @Override
    public String toString() {
      return "tcp://" + host + ":" + port + prefix;
    }
  }

  /** What is empty is left to ssh's configuration, or to the other machine's {@code docker}. */
  record Ssh(String user, String host, String port, String socket) implements Address {
    @Override
    public String remedy() {
      return "check that ssh logs in there, and that `docker version` works in that login";
    }

    @Override
    public String toString() {
      return "ssh://"
          + (user.isEmpty() ? "" : user + "@")
          + host
          + (port.isEmpty() ? "" : ":" + port)
          + socket;
    }
  }

  /** As for {@code docker}, a blank text is the default, and only TCP has any use for TLS. */
  static Address parse(String given, Optional<Tls> tls, String chosenBy) {
    String text = given.strip();
    if (!text.contains("://")) {
      boolean isSocket = text.isEmpty() ? tls.isEmpty() : text.matches("\\.{0,2}/.*");
      text = (isSocket ? "unix://" : "tcp://") + text;
    }
    String[] parts = text.split("://", 2);
    Optional<Address> address =
        parts[0].equals("unix")
            ? Optional.of(
                new Unix(
                    Path.of(parts[1].isEmpty() ? "/var/run/docker.sock" : parts[1])
                        .toAbsolutePath()))
            : remote(parts[0], parts[1], tls);
    String withoutPassword = text.replaceFirst("(://[^:/]*):.*@", "$1:***@");
    return address.orElseThrow(
        () ->
            Problem.machinery(
                    "cannot use the engine address " + withoutPassword + " (" + chosenBy + ")")
                .withHint(
                    "use unix:///PATH, tcp://HOST[:PORT] or ssh://[USER@]HOST[:PORT][/SOCKET]"));
  }

  private static Optional<Address> remote(String scheme, String rest, Optional<Tls> tls) {
    // java.net.URI refuses host names with an underscore, which containers often have.
    Matcher found =
        Pattern.compile(
                "(?:((?:[\\w.@+\\\\$-]|%\\p{XDigit}{2})+)@)?"
                    + "(\\[[\\w:.]+]|\\w[\\w.-]*|)(?::(\\d{0,5}))?((?:/(?:[^?#%]|%\\p{XDigit}{2})*?)??)/*")
            .matcher(rest);
    if (!found.matches()) {
      return Optional.empty();
    }
    String user = Objects.toString(found.group(1), "");
    String host = found.group(2);
    String port = Objects.toString(found.group(3), "");
    String path = found.group(4);
    int number = port.isEmpty() ? (tls.isPresent() ? 2376 : 2375) : Integer.parseInt(port);
    if (number < 1 || number > 65_535) {
      return Optional.empty();
    } else if (scheme.equals("ssh") && !host.isEmpty()) {
      return Optional.of(new Ssh(decode(user), host, port, decode(path)));
    } else if (scheme.equals("tcp") && user.isEmpty() && path.matches("[\\w/.~%-]*")) {
      return Optional.of(new Tcp(host.isEmpty() ? "localhost" : host, number, path, tls));
    }
    return Optional.empty();
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
