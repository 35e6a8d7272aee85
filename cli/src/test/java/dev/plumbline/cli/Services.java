package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.HashMap;
import java.util.Map;

/** The real Slurm, Python and containers that {@code .ci/services} starts and exports. */
final class Services {
  private Services() {}

  static Map<String, String> environment() {
    assertThat(System.getenv("SERVICES")).as("$SERVICES; see .ci/services").isNotNull();
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.put("PLUMB_HOME", Golden.REPOSITORY.resolve(".build/current").toString());
    return environment;
  }

  /** Hides what differs from one machine, build or day to the next. */
  static String withoutParticulars(String output) {
    return output
        .replace(System.getenv("SERVICES"), "$SERVICES")
        .replaceAll("\\b[0-9a-f]{12,}\\b", "DIGEST")
        .replaceAll("(?m)^(Jobs +).*", "$1ID")
        .replaceAll("(doctor|preview)-[0-9a-f]{8}", "$1-ID")
        .replaceAll("state/n./job\\d+/slurm_script: \\d+", "SCRIPT");
  }

  /** With Slurm 22.05, the test cluster lets its nodes submit whatever {@code AllocNodes} says. */
  static void assumeSlurmTellsHostsApart() {
    assumeFalse(System.getenv("MINI_SLURM_ROOT").isEmpty());
  }
}
