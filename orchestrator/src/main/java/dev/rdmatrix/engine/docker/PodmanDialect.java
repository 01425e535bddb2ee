package dev.rdmatrix.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.github.dockerjava.transport.DockerHttpClient;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Podman silently ignores Docker's words for a build's network, so this says them in its own. */
record PodmanDialect(DockerHttpClient http) implements DockerHttpClient {
  private static final Pattern BUILD_NETWORK =
      Pattern.compile("(/v[\\d.]+/build\\?(?:.*&)?networkmode=)([^&]*)(.*)");

  @Override
  public Response execute(Request request) {
    Matcher build = BUILD_NETWORK.matcher(request.path());
    if (!build.matches()) {
      return http.execute(request);
    }
    String mode = translate(URLDecoder.decode(build.group(2), UTF_8));
    return http.execute(
        Request.builder().from(request).path(build.group(1) + mode + build.group(3)).build());
  }

  private static String translate(String network) {
    if (network.equals("none")) {
      return "NetworkDisabled";
    } else if (network.matches("default|bridge|container:.*")) {
      // A build cannot join a container there.
      return "NetworkDefault";
    }
    ArrayNode namespaces = JsonNodeFactory.instance.arrayNode();
    // The list replaces Podman's default, which is this entry.
    namespaces.addObject().put("Name", "user").put("Host", true);
    boolean host = network.equals("host");
    namespaces
        .addObject()
        .put("Name", "network")
        .put("Host", host)
        .put("Path", host ? "" : network);
    return "NetworkEnabled&nsoptions=" + URLEncoder.encode(namespaces.toString(), UTF_8);
  }

  @Override
  public void close() throws IOException {
    http.close();
  }
}
