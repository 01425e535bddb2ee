package dev.rdmatrix.engine.docker;

import com.github.dockerjava.transport.DockerHttpClient;
import com.github.dockerjava.zerodep.ZerodepDockerHttpClient;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Optional;

/** Carries HTTP requests to an address of any kind. */
record Transport(Address address, URI socket, DockerHttpClient http, Optional<Relay> relay)
    implements DockerHttpClient {
  static Transport to(Address address) {
    if (address instanceof Address.Unix unix) {
      return over(address, unix.socket(), Optional.empty());
    }
    Relay relay =
        Relay.open(
            folder ->
                address instanceof Address.Ssh ssh
                    ? SshDialer.to(ssh, folder)
                    : TcpDialer.to((Address.Tcp) address));
    return over(address, relay.socket(), Optional.of(relay));
  }

  private static Transport over(Address address, Path path, Optional<Relay> relay) {
    try {
      var socket = new URI("unix", "", path.toString(), null, null);
      return new Transport(
          address, socket, new ZerodepDockerHttpClient.Builder().dockerHost(socket).build(), relay);
    } catch (URISyntaxException e) {
      throw new IllegalStateException("any absolute path can be quoted", e);
    }
  }

  @Override
  public Response execute(Request request) {
    // Podman closes idle connections, and a POST on a closed one is not tried again.
    var sent = Request.builder().from(request).putHeader("Connection", "close");
    if (address instanceof Address.Tcp tcp) {
      // A proxy in front of the engine goes by these.
      sent.putHeader("Host", tcp.host() + ":" + tcp.port()).path(tcp.prefix() + request.path());
    }
    return http.execute(sent.build());
  }

  @Override
  public void close() {
    try {
      http.close();
    } catch (IOException alreadyBroken) {
      // Nothing more will be said to this engine.
    }
    relay.ifPresent(Relay::close);
  }
}
