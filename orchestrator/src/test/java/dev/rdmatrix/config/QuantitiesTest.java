package dev.rdmatrix.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class QuantitiesTest {

  @Test
  void durationsAndSizesAreReadWithTheirUnits() {
    assertThat(Quantities.duration("1h30m")).isEqualTo(Duration.ofMinutes(90));
    assertThat(Quantities.format(Quantities.duration("1.5s"))).isEqualTo("1500ms");
    assertThat(Quantities.bytes("1.5 GiB")).isEqualTo(3L << 29);
  }
}
