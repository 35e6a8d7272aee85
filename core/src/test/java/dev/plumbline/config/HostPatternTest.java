package dev.plumbline.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostPatternTest {
  @ParameterizedTest
  @CsvSource({
    "login*.HPC.org, Login2.hpc.org, true",
    "login, login2, false",
    "login?, login, false",
    "n[0-9][!a-c], n7d, true",
    "n[0-9][!a-c], n7b, false",
    "n[a-], n-, true",
    "a.c, abc, false",
    "*a*b, xaybzb, true",
    "*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, false"
  })
  void matchesWholeNamesInAnyCase(String glob, String host, boolean matches) {
    assertThat(new HostPattern(glob).matches(host)).isEqualTo(matches);
  }
}
