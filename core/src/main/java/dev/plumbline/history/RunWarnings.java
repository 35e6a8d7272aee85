package dev.plumbline.history;

import static java.util.Objects.requireNonNull;

import dev.plumbline.journal.Account;
import dev.plumbline.journal.Progress;
import dev.plumbline.journal.Usage;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Warnings about a run's rows, for the user: while the run can still be stopped, and afterwards.
 */
public final class RunWarnings {
  /** A small number of repeated answers or regenerated rows is normal. */
  private static final double NOTABLE_SHARE = 0.1;

  private static final int NOTABLE_FILTERED = 100;

  private RunWarnings() {}

  /** {@code kind} is a machine-readable identifier. */
  public record Warning(String kind, String message) {}

  public static List<Warning> of(History history, Totals totals) {
    List<Warning> warnings = new ArrayList<>(ofRunningAttempts(history));
    if (!totals.isComplete() && mayShareSeeds(history)) {
      warnings.add(
          new Warning(
              "shared_seed",
              "this run's jobs use an earlier release, which starts every vLLM server with the same random seed, so the same prompt may get the same answer; `--new` makes a copy with this release"));
    }
    totals.usage().columns().forEach(column -> answers(column, history.plan(), warnings));
    List<String> sick =
        history.attemptHistories().stream()
            .flatMap(attempt ->
                Stream.ofNullable(attempt.account())
                    .flatMap(account -> account.sickReplicas().stream())
                    .map(reason -> "in shard " + attempt.shard() + ", " + reason))
            .toList();
    if (!sick.isEmpty()) {
      warnings.add(
          new Warning(
              "sick_replica",
              sick.getLast()
                  + (sick.size() == 1
                      ? ""
                      : "; `plumb logs` has " + (sick.size() - 1) + " more of these")));
    }
    long rows =
        history.attemptHistories().stream()
            .flatMap(attempt -> Stream.ofNullable(attempt.progress()))
            .mapToLong(progress -> progress.rows() - progress.kept())
            .sum();
    long filtered =
        history.attemptHistories().stream()
            .flatMap(attempt -> Stream.ofNullable(attempt.progress()))
            .mapToLong(Progress::filteredRecords)
            .sum();
    if (filtered >= NOTABLE_FILTERED
        && history.attemptHistories().stream()
            .allMatch(attempt -> attempt.progress() == null || attempt.progress().rows() == 0)) {
      warnings.add(
          new Warning(
              "yield",
              "no record has passed the rules of `keep`; `plumb rows --filtered` shows why"));
    }
    boolean areMany =
        totals.remadeRows() > 1 && totals.remadeRows() >= NOTABLE_SHARE * (rows + filtered);
    for (Account.Remade each : totals.remade()) {
      // Timeouts always bias the dataset toward short answers, even if they are rare.
      boolean isTimeout = each.cause().equals("timeout");
      if (isTimeout || (areMany && each.rows() >= NOTABLE_SHARE * totals.remadeRows())) {
        warnings.add(
            new Warning(
                "remade_rows",
                Words.fill(
                    "rows were made again {} for `{}`, so the dataset may favour {}: {}",
                    Words.count(each.rows(), "time"),
                    each.column(),
                    isTimeout ? "short answers" : "rows that do not fail",
                    each.example())));
      }
    }
    return warnings;
  }

  private static boolean mayShareSeeds(History history) {
    return history.plan().deployments().stream()
        .anyMatch(each ->
            ServerKind.of(each.authored().server()).hasFixedDefaultSeed()
                && (history.attemptHistories().size() > 1 || each.topology().replicaCount() > 1));
  }

  private static void answers(Usage.Answers column, ResolvedPlan plan, List<Warning> warnings) {
    String of =
        Words.fill(" of {} for `{}` ", Words.count(column.answers(), "answer"), column.column());
    if (column.cut() > 0) {
      warnings.add(
          new Warning(
              "cut_answers",
              column.cut()
                  + of
                  + "stopped at `max_tokens` or at the end of the context"
                  + fateOfCutAnswers(plan)
                  + "; raise it to get whole answers"));
    }
    if (column.empty() > 0) {
      warnings.add(
          new Warning(
              "empty_answers",
              column.empty() + of + "had no text; check the prompt and the model's chat template"));
    }
    if (column.trimmed() > 0) {
      warnings.add(
          new Warning(
              "trimmed_answers",
              column.trimmed()
                  + of
                  + "had fields that the schema does not have, and these were left out"));
    }
    if (column.repeated() > 1 && column.repeated() >= NOTABLE_SHARE * column.answers()) {
      warnings.add(
          new Warning(
              "repeated_answers",
              column.repeated()
                  + of
                  + "repeated an earlier one; if they should differ, vary the prompt or raise `temperature`"));
    }
  }

  /** Follows a count of cut answers. */
  public static String fateOfCutAnswers(ResolvedPlan plan) {
    return switch (plan.invocation().authored().cutAnswers()) {
      case null -> ", kept without a mark";
      case KEEP -> ", kept and marked in the column plumb_cut";
      case RETRY, REJECT -> ", none of them kept";
    };
  }

  /** One warning of each kind, with the shards that it applies to. */
  private static List<Warning> ofRunningAttempts(History history) {
    Map<String, String> messages = new LinkedHashMap<>();
    Map<String, List<Integer>> shards = new HashMap<>();
    for (AttemptHistory attempt : history.attemptHistories()) {
      Account account = attempt.account();
      if (account != null && !attempt.state().isFinal()) {
        for (Warning warning : ofRunning(account, history.allowedRejects(attempt))) {
          messages.putIfAbsent(warning.kind, warning.message);
          shards.computeIfAbsent(warning.kind, _ -> new ArrayList<>()).add(attempt.shard());
        }
      }
    }
    return messages.entrySet().stream()
        .map(each -> {
          List<Integer> where = requireNonNull(shards.get(each.getKey()));
          return new Warning(
              each.getKey(),
              (where.size() == 1 ? "shard " : "shards ")
                  + Words.and(where)
                  + ": "
                  + each.getValue());
        })
        .toList();
  }

  private static List<Warning> ofRunning(Account account, long allowedRejects) {
    List<Warning> warnings = new ArrayList<>();
    if (account.outage() != null) {
      warnings.add(new Warning("outage", "requests keep failing, " + account.outage()));
    } else if (account.silentSince() != null) {
      warnings.add(
          new Warning(
              "no_tokens",
              "no token has come since "
                  + account.silentSince().toString().replaceFirst("T(.{8}).*", " $1 UTC")
                  + ", though requests are open"));
    }
    if (account.exhausted() > allowedRejects) {
      warnings.add(
          new Warning(
              "failing_records",
              Words.fill(
                  "cannot be completed: {} failed permanently, and `invocation.max_rejected` allows {}",
                  Words.count(account.exhausted(), "record"),
                  allowedRejects)));
    }
    return warnings;
  }
}
