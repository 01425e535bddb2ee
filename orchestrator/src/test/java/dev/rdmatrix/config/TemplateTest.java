package dev.rdmatrix.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rdmatrix.problem.Place;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TemplateTest {

  @Test
  void aTemplateIsFilledOnce() {
    var template = new Template("${A}-$${B}-$A", new Place("f", 1, 1));
    assertThat(template.fill(Map.of("A", "${B}\\$1"))).isEqualTo("${B}\\$1-${B}-$A");
    assertThatThrownBy(() -> template.fill(Map.of()))
        .hasMessage("f:1:1: ${A} is not set in this cell");
  }
}
