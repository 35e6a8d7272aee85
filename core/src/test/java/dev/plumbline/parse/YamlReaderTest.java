package dev.plumbline.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import dev.plumbline.testing.Trees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected values are PyYAML's. */
class YamlReaderTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          [~, Null, yes, Off, y, tRUE]              => [null,null,true,false,"y","tRUE"]
          [1_000, 0x1F, 0b101, 017, +5, -0, 1:30]   => [1000,31,5,15,5,0,90]
          [089, 0o17, 0X1F, 03:55:00, 1:60]         => ["089","0o17","0X1F","03:55:00","1:60"]
          [1., .5, 1_0.25, 1.5E+3, -1:30.5]         => [1.0,0.5,10.25,1500.0,-90.5]
          [1e-5, 1.0e3, -.5, inf]                   => ["1e-5","1.0e3","-.5","inf"]
          [!!str 1, !!int "7", !!float 1, 'no']     => ["1",7,1.0,"no"]
          123456789012345678901234567890            => 123456789012345678901234567890
          [&a {x: 1, y: 1}, {y: 2, <<: *a}]         => [{"x":1,"y":1},{"x":1,"y":2}]
          {<<: [{x: 1}, {x: 2, y: 2}]}              => {"x":1,"y":2}
          """)
  void readsYaml11(String yaml, String json) {
    assertThat(Trees.json(Trees.yaml(yaml))).isEqualTo(json);
  }

  @Test
  void nextLineCharacterBreaksALine() {
    assertThat(Trees.json(Trees.yaml("a: 1" + (char) 0x85 + "b: 2")))
        .isEqualTo("{\"a\":1,\"b\":2}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-01-31",
        "2026-1-31 9:00:00",
        ".inf",
        ".NaN",
        "1.0e+999",
        "=",
        "0x_",
        "!!binary aGk=",
        "!!set {a}",
        "!mine a",
        "!!int a"
      })
  void marksWhatJsonCannotHold(String yaml) {
    assertThat(Trees.yaml(yaml)).isInstanceOf(Node.Foreign.class);
  }

  @Test
  void spansCountBytes() {
    assertThat(Trees.at(Trees.yaml("é: [😀, x]"), "/é/1").span()).isEqualTo(new Span(11, 12));
  }
}
