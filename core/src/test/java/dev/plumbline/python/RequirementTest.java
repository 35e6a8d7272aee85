package dev.plumbline.python;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plumbline.contracts.Sha256;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The verdicts are those of Python's {@code packaging}, with pre-releases allowed. */
class RequirementTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a                    | 0.1 junk            |
          a>=1.2,<2            | 1.2 1.10 1.9rc1     | 1.1 2 2.0rc1 2.0.dev0 junk
          a (>1, !=1.5.*)      | 1.1.dev3 1.6        | 1.0.post1 1.0+x 1.5 1.5.2a1
          a[x, y]~=1.4.2       | 1.4.2 1.4.9.post1   | 1.4.1 1.5
          a==1.0               | 1 1.0.0+x v1.0      | 1.0a1 1.0.post0 1!1.0
          a==1.0+X.01          | 1.0+x-1             | 1.0 1.0+y
          a===1.0              | 1.0                 | 1.0.0
          a<=1!0.1             | 99                  | 1!0.2
          a>1.0a1,<1.0rc2      | 1.0b1 1.0c1         | 1.0a1.post1 1.0.dev1 1.0
          """)
  void allows(String text, String allowed, String refused) {
    Requirement requirement = new Requirement(text);

    assertThat(allowed.split(" ", -1)).allMatch(requirement::allows);
    assertThat(refused == null ? new String[0] : refused.split(" ", -1))
        .noneMatch(requirement::allows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-e .",
        "a ",
        "a_",
        "a=1",
        "a~=1",
        "a>=1.*",
        "a>=1+x",
        "a>=1 <2",
        "a>1;os_name=='nt'",
        "a @ https://example.org/a.whl",
        "a @ git+https://example.org/a"
      })
  void refuses(String text) {
    assertThatThrownBy(() -> new Requirement(text)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void namesAWheelByDigest() {
    Requirement requirement =
        new Requirement("Text__Tools.x @ https://example.org/a.whl#sha256=" + "a".repeat(64));

    assertThat(requirement.packageName()).isEqualTo("text-tools-x");
    assertThat(requirement.wheelDigest()).contains(new Sha256("a".repeat(64)));
  }
}
