package dev.plumbline.shape;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Source;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
  private static List<Diagnostic> load(String name, String text) {
    Findings findings = new Findings();
    Loader.authored(Source.of(name, text), findings);
    return findings.diagnostics();
  }

  private static void assertLimit(String name, String atLimit, String beyond, String cause) {
    assertThat(load(name, atLimit)).isEmpty();
    assertThat(load(name, beyond))
        .singleElement()
        .satisfies(error ->
            assertThat(error.code() + error.message()).startsWith("limit").contains(cause));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.yaml", "a.json"})
  void eachLimitIsExact(String name) {
    assertLimit(
        name, "[".repeat(200) + "]".repeat(200), "[".repeat(201) + "]".repeat(201), "200 levels");
    assertLimit(
        name, "[" + "1,".repeat(999_998) + "1]", "[" + "1,".repeat(999_999) + "1]", "1000000");
    assertLimit(name, "1".repeat(4300), "1".repeat(4301), "4300");
    String longest = '"' + "x".repeat((16 << 20) - 2) + '"';
    assertLimit(name, longest, longest + " ", "16 MiB");
  }

  @Test
  void aliasesCountAsIfWrittenOut() {
    String deep = "a: &a " + "[".repeat(100) + "]".repeat(100) + "\nb: ";
    assertLimit(
        "a.yaml",
        deep + "[".repeat(99) + "*a" + "]".repeat(99),
        deep + "[".repeat(100) + "*a" + "]".repeat(100),
        "200 levels");
    assertLimit("a.yaml", laughs(5), laughs(30), "aliases expanded");
    String text = "- &a " + "x".repeat(1 << 20) + "\n";
    assertLimit("a.yaml", text + "- *a\n".repeat(63), text + "- *a\n".repeat(64), "64 MiB");
  }

  private static String laughs(int levels) {
    StringBuilder yaml = new StringBuilder("- &l0 ha\n");
    for (int level = 1; level <= levels; level++) {
      yaml.append("- &l")
          .append(level)
          .append(" [")
          .append(("*l" + (level - 1) + ",").repeat(9))
          .append("]\n");
    }
    return yaml.toString();
  }

  @Test
  void errorsAreCountedOffAfterTwoHundred() {
    List<Diagnostic> errors = load("a.yaml", "a: 1\n".repeat(5000));

    assertThat(errors).hasSize(201);
    assertThat(errors.getLast().message()).isEqualTo("there are more than 200 errors");
  }

  @Test
  void integerIsLimitedByTheDigitsThatThePlanWouldHave() {
    assertLimit("a.yaml", "0x" + "f".repeat(3500), "0x" + "f".repeat(4000), "4300");
  }
}
