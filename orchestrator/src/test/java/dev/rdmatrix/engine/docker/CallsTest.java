package dev.rdmatrix.engine.docker;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.command.AsyncDockerCmd;
import dev.rdmatrix.problem.Problem;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CallsTest {
  /**
   * Delivers one item on a thread of its own, and then says nothing, as docker-java does after an
   * Error.
   */
  private static final class OneItem implements AsyncDockerCmd<OneItem, String> {
    @Override
    public <T extends ResultCallback<String>> T exec(T receiver) {
      new Thread(() -> receiver.onNext("item")).start();
      return receiver;
    }

    @Override
    public void close() {}
  }

  @Test
  void anErrorInAStreamsReaderEndsTheCallWithItsCause() {
    try (var calls = new Calls()) {
      assertThatThrownBy(
              () ->
                  calls.stream(
                      Duration.ofSeconds(30),
                      "read",
                      new OneItem(),
                      item -> {
                        throw new NoClassDefFoundError("gone");
                      }))
          .isInstanceOf(Problem.class)
          .hasMessageContaining("NoClassDefFoundError: gone");
    }
  }
}
