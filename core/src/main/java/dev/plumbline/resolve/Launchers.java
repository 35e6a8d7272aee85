package dev.plumbline.resolve;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises a command that finds the code to run by a name, and not by a path. */
public final class Launchers {
  private static final Pattern MODULE =
      Pattern.compile("(?:^|[\\s/])(?:python[0-9.]*|uv run)(?: (?!-m|\\S+\\.py\\b)\\S+)*+ -m");
  private static final Pattern PACKAGE_RUNNER =
      Pattern.compile(
          "(?:^|[\\s/])(npx|bunx|uvx|uv tool run|pipx run|(?:pnpm|yarn) dlx|npm exec|(?:docker|podman) run)(?: |$)");
  private static final Pattern EXACT_VERSION =
      Pattern.compile(
          "\\S(?:(?:@|==)v?\\d+\\.\\d+[\\w.+-]*|@(?:sha256:)?\\p{XDigit}{40,64})(?: |$)");
  private static final Pattern PROJECT_RUNNER =
      Pattern.compile(
          "(?:^|[\\s/])(npm|pnpm|yarn|uv|poetry|pixi|conda|go|cargo) (?:\\S+ )*?(?:run|start)(?: |$)");
  private static final Pattern SCRIPT = Pattern.compile("\\.(?:py|[cm]?js|ts|sh)(?: |$)");

  private Launchers() {}

  /**
   * The launcher, such as {@code npx}. It may also come after a wrapper such as {@code env} or
   * {@code sh -c}.
   */
  public static Optional<String> unpinned(List<String> command) {
    String line = String.join(" ", command);
    Matcher packages = PACKAGE_RUNNER.matcher(line);
    Matcher project = PROJECT_RUNNER.matcher(line);
    if (packages.find()) {
      return Optional.of(packages.group(1)).filter(_ -> !EXACT_VERSION.matcher(line).find());
    }
    if (MODULE.matcher(line).find()) {
      return Optional.of("python -m");
    }
    return project.find() && !SCRIPT.matcher(line).find()
        ? Optional.of(project.group(1))
        : Optional.empty();
  }
}
