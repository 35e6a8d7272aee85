package dev.plumbline.checks.policy.builder;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateVariablesTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          a {{ b.c | d(e, f=g) }} h                           => b e g
          {{ "a }} b" ~ c['d'] }}                             => c
          {%- if a is not b and c == 1 -%}{{- d }}{% endif %} => a c d
          {% for a, b in c %}{{ a }}{{ loop.index }}{% endfor %} => c
          {% set a = b %}{% with c = d %}{{ a }}{{ c }}       => b d
          {% macro m(a) %}{{ a }}{% endmacro %}{{ m(b) }}     => b
          {# {{ a }} #}{% raw %}{{ b }}{% endraw %}{{ größe }} => größe
          {{ a }} {{ b                                        => a
          """)
  void findsWhatIsReadFromTheRecord(String template, String variables) {
    assertThat(TemplateVariables.of(template)).containsExactly(variables.split(" ", -1));
  }
}
