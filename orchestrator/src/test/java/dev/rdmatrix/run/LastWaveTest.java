package dev.rdmatrix.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LastWaveTest {
  private long seconds;
  private final LastWave wave = new LastWave(() -> Duration.ofSeconds(seconds).toNanos());

  private void oneOfTwoEndsAt100(long secondStart) {
    wave.started("first");
    seconds = secondStart;
    wave.started("second");
    assertThat(wave.delay(1, 3)).isZero();
    seconds = 100;
    wave.ended("first");
  }

  @Test
  void theLastCellWaitsAMomentForOneThatIsAboutToEnd() {
    oneOfTwoEndsAt100(1);
    assertThat(wave.delay(2, 2)).as("with enough cells for every place").isZero();
    assertThat(wave.delay(1, 2)).hasSeconds(10);
    seconds = 104;
    assertThat(wave.delay(1, 2)).hasSeconds(6);
    wave.ended("second");
    assertThat(wave.delay(1, 2)).isZero();
  }

  @Test
  void itWaitsNoLongerThanThat() {
    oneOfTwoEndsAt100(1);
    seconds = 111;
    assertThat(wave.delay(1, 2)).isZero();
  }

  @Test
  void itDoesNotWaitForACellThatHasFarToGo() {
    oneOfTwoEndsAt100(50);
    assertThat(wave.delay(1, 2)).isZero();
  }
}
