package dev.plumbline.document;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.testing.Trees;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CanonicalTest {
  @Test
  void writesBothFormsAsPythonDoes() {
    Node value = Trees.yaml("{b: [1, {}, []], a: {c: null, d: true}}");

    assertThat(Canonical.COMPACT.text(value))
        .isEqualTo("{\"a\":{\"c\":null,\"d\":true},\"b\":[1,{},[]]}");
    assertThat(Canonical.PRETTY.text(value))
        .isEqualTo(
            """
            {
              "a": {
                "c": null,
                "d": true
              },
              "b": [
                1,
                {},
                []
              ]
            }
            """);
  }

  @Test
  void sortsKeysByCodePoint() {
    assertThat(Trees.json(Trees.yaml("{😀: 1, ～: 2, a: 3, Z: 4}")))
        .isEqualTo("{\"Z\":4,\"a\":3,\"～\":2,\"😀\":1}");
  }

  @Test
  void escapesOnlyWhatItMust() {
    assertThat(Trees.json(Node.of("\"\\/\b\t\n\f\r\033\177é")))
        .isEqualTo("\"\\\"\\\\/\\b\\t\\n\\f\\r\\u001b\177é\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0.0",
        "-0.0",
        "100.0",
        "0.0001",
        "1e-05",
        "9999999999999998.0",
        "1e+16",
        "2e+23",
        "5e-324",
        "-1.5e+300",
        "1.7976931348623157e+308"
      })
  void laysDoublesOutAsPythonDoes(String text) {
    assertThat(Doubles.text(Double.parseDouble(text))).isEqualTo(text);
  }

  @Test
  void doublesHaveTheFewestDigitsThatReadBack() {
    var random = new SplittableRandom(1);
    for (int i = 0; i < 8000; i++) {
      double value =
          i < 2098
              ? Math.scalb(1.0, i - 1074)
              : Double.longBitsToDouble(random.nextLong(1, 0x7FF0_0000_0000_0000L));
      assertThat(new BigDecimal(Doubles.text(value))).isEqualByComparingTo(shortestBySearch(value));
    }
  }

  private static BigDecimal shortestBySearch(double value) {
    for (int digits = 1; ; digits++) {
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal rounded = new BigDecimal(value).round(new MathContext(digits, mode));
        if (Double.parseDouble(rounded.toString()) == value) {
          return rounded;
        }
      }
    }
  }

  @Test
  void findsTheFirstByteThatDiffersAcrossBuffers() {
    Node value = Node.of("x".repeat(200_000));
    byte[] bytes = Canonical.PRETTY.bytes(value);

    assertThat(Canonical.PRETTY.mismatch(value, bytes)).isEmpty();
    assertThat(Canonical.PRETTY.mismatch(value, Arrays.copyOf(bytes, 70_000))).hasValue(70_000);
    assertThat(Canonical.PRETTY.mismatch(value, Arrays.copyOf(bytes, bytes.length + 1)))
        .hasValue(bytes.length);
    bytes[150_000] = 'y';
    assertThat(Canonical.PRETTY.mismatch(value, bytes)).hasValue(150_000);
  }
}
