package dev.plumbline.checks.policy;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.Mention;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Warns about inputs that can change the rows and cannot be pinned. */
public final class PinChecks {
  /**
   * Programs that download a package when they start, each with the argument that precedes the
   * package name.
   */
  private static final Map<String, String> PACKAGE_RUNNERS =
      Map.of(
          "npx", "", "bunx", "", "uvx", "", "pipx", "run", "pnpm", "dlx", "yarn", "dlx", "npm",
          "exec", "docker", "run", "podman", "run");

  private static final Pattern EXACT_VERSION =
      Pattern.compile(".+(?:(?:@|==)v?\\d+\\.\\d+[\\w.+-]*|@(?:sha256:)?\\p{XDigit}{40,64})");

  private PinChecks() {}

  public static void check(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      if (!intent.profile().value().usesContainers()) {
        command(deployment.at("server", "command").items(), findings);
      }
    }
    for (Place provider : intent.invocation().at("mcp_providers").items()) {
      command(
          Stream.concat(Stream.of(provider.at("command")), provider.at("args").items().stream())
              .toList(),
          findings);
    }
  }

  /**
   * A lock without {@code extra_pins} cannot take new pins, because its run's id must not change.
   */
  public static void warnOfOldLock(List<Mention> mentions, Findings findings) {
    for (Mention mention : mentions) {
      boolean needsPin =
          switch (mention) {
            case Mention.OnDisk file -> file.use() != Mention.Use.UNKNOWN;
            case Mention.OnHub _, Mention.Program _, Mention.Asset _, Mention.Excluded _ -> true;
          };
      if (needsPin) {
        findings
            .report(
                Code.INPUT_UNPINNED,
                mention.place(),
                "the lock is of an older kind, so `{}` is neither pinned nor resolved",
                mention.key())
            .help("once its runs have ended, `plumb lock --update` pins it; that starts a new run");
      }
    }
  }

  private static void command(List<Place> words, Findings findings) {
    if (words.isEmpty()) {
      return;
    }
    String program = words.getFirst().spelling().replaceFirst(".*/", "");
    List<String> arguments = words.stream().skip(1).map(Place::spelling).toList();
    String verb = PACKAGE_RUNNERS.get(program);
    if (verb != null
        && (verb.isEmpty() || arguments.contains(verb))
        && arguments.stream().noneMatch(EXACT_VERSION.asMatchPredicate())) {
      findings
          .report(
              Code.INPUT_UNPINNED,
              words.getFirst(),
              "`{}` is given no exact version, so each job may start another one",
              program)
          .help("give one, as in `name@1.2.3`, `name==1.2.3` or `image@sha256:...`");
    } else if (program.matches("python[0-9.]*") && arguments.contains("-m")) {
      findings
          .report(
              Code.INPUT_UNPINNED,
              words.get(1 + arguments.indexOf("-m")),
              "the module that `{} -m` runs is not pinned",
              program)
          .help(
              "give the path of its script, or leave its package as it is until the run has ended");
    }
  }
}
