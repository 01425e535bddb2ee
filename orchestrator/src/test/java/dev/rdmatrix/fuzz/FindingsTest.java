package dev.rdmatrix.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Inputs that once broke what a {@link Target} demands, cut down to the cause. */
class FindingsTest {
  @TempDir Path folder;

  /** From a seed that is refused, the fuzzer would never get deep into a parser. */
  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Target target) throws IOException {
    assertThat(Seeds.of(target)).isNotEmpty();
    for (byte[] seed : Seeds.of(target)) {
      assertThat(target.refusal(seed, folder.resolve("input"))).isEmpty();
    }
  }

  @Test
  void aNumberTooLongToBeReadBackIsNotStored() throws IOException {
    String digits = "9".repeat(2000);
    assertThat(refusal(Target.BENCHMARK, "#bytes\n" + digits + "\n------------\n")).isEmpty();
    assertThat(refusal(Target.JUNIT, "<testsuite><testcase time='" + digits + "'/></testsuite>"))
        .isEmpty();
  }

  private Optional<String> refusal(Target target, String input) throws IOException {
    return target.refusal(input.getBytes(UTF_8), folder.resolve("input"));
  }
}
