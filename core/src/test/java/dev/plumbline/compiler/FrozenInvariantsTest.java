package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Severity;
import dev.plumbline.testing.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The reader of a stored plan may never refuse more than it does today. If this fails, the new rule
 * belongs in the package {@code checks.policy}.
 */
class FrozenInvariantsTest {
  private static final Path CHECKS = Path.of("src/main/java/dev/plumbline/checks");
  private static final Path INVARIANTS = CHECKS.resolve("invariants");

  @Test
  void readerRaisesNoNewError() throws IOException {
    StringBuilder errors = new StringBuilder();
    for (String name : invariantClasses()) {
      Pattern.compile("Code\\.([A-Z_]+)")
          .matcher(Files.readString(INVARIANTS.resolve(name + ".java")))
          .results()
          .map(each -> Code.valueOf(each.group(1)))
          .filter(code -> code.severity() == Severity.ERROR)
          .sorted()
          .forEach(code -> errors.append(name).append(' ').append(code).append('\n'));
    }
    List<String> allowed =
        new ArrayList<>(Scenario.text("/invariants-version-1.txt").lines().toList());
    assertThat(errors.toString().lines().filter(error -> !allowed.remove(error))).isEmpty();
  }

  @Test
  void everyRuleListedAsAnInvariantIsInThePackage() throws IOException {
    assertThat(
            Pattern.compile("new Invariant\\((\\w+)::")
                .matcher(Files.readString(CHECKS.resolve("Checks.java")))
                .results()
                .map(each -> each.group(1)))
        .isNotEmpty()
        .isSubsetOf(invariantClasses());
  }

  private static List<String> invariantClasses() throws IOException {
    try (Stream<Path> files = Files.list(INVARIANTS)) {
      return files.map(file -> file.getFileName().toString().replace(".java", "")).toList();
    }
  }
}
