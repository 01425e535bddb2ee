package dev.rdmatrix.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What scripts/fuzz has found, cut down to the cause. */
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
}
