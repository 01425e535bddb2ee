package dev.rdmatrix.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.engine.ContainerSpec;
import dev.rdmatrix.engine.Engine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A container that goes in the middle of a call, which cannot be staged on a real engine. */
class RemovedContainerTest {
  private HttpServer server;
  private Engine engine;
  private Container container;
  private volatile int status = 200;
  private volatile String body = "{\"Id\": \"0123456789abcdef\", \"HostConfig\": {}}";

  @BeforeEach
  void createContainer(@TempDir Path home) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    String address = "tcp://127.0.0.1:" + server.getAddress().getPort();
    engine = DockerEngine.connect(Map.of("DOCKER_HOST", address, "DOCKER_CONFIG", home.toString()));
    var spec = new ContainerSpec("image", List.of("true"));
    container = engine.containers().create(spec, warning -> {}).orElseThrow();
  }

  @AfterEach
  void stop() {
    engine.close();
    server.stop(0);
  }

  private void answer(HttpExchange call) throws IOException {
    call.getResponseHeaders().add("API-Version", "1.41");
    call.sendResponseHeaders(status, 0);
    try (call) {
      call.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private void refuseWith(int code, String message) {
    status = code;
    body = "{\"message\": \"" + message + "\"}";
  }

  @ParameterizedTest
  @CsvSource({
    "404, No such container: 0123456789abcdef",
    "500, container 0123456789abcdef does not exist in database: no such container",
    "500, container has already been removed"
  })
  void eachEnginesAnswerMeansThatItWasRemoved(int code, String message) {
    refuseWith(code, message);
    assertThat(container.ending()).contains("was removed");
    assertThatCode(container::remove).doesNotThrowAnyException();
  }

  @Test
  void aRemovalThatIsUnderWayIsLeftToFinish() {
    refuseWith(409, "removal of container 0123456789abcdef is already in progress");
    assertThatCode(container::remove).doesNotThrowAnyException();
  }

  @Test
  void anyOtherServerErrorIsReported() {
    refuseWith(500, "database is locked");
    assertThatThrownBy(container::ending).hasMessageContaining("database is locked");
    assertThatThrownBy(container::remove).hasMessageContaining("database is locked");
  }
}
