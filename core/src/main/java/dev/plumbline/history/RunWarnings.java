package dev.plumbline.history;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.ServerType;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Usage;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a person should know about a run's rows, while there is time to stop it and afterwards. */
public final class RunWarnings {
  /** Repeated answers and remade rows are usual in small numbers. */
  private static final double NOTABLE_SHARE = 0.1;

  private RunWarnings() {}

  /** {@code kind} is a word for programs. */
  public record Warning(String kind, String message) {}

  public static List<Warning> of(History history, Totals totals) {
    List<Warning> concerns = new ArrayList<>(ofRunningAttempts(history));
    if (!totals.isComplete() && mayShareSeeds(history)) {
      concerns.add(
          new Warning(
              "shared_seed",
              "this run's jobs use an earlier release, which starts every vLLM server with the same random seed, so the same prompt may get the same answer; `--new` makes a copy with this release"));
    }
    totals.usage().columns().forEach(column -> answers(column, concerns));
    long rows =
        history.attemptHistories().stream()
            .flatMap(attempt -> Stream.ofNullable(attempt.progress()))
            .mapToLong(progress -> progress.rows() - progress.kept())
            .sum();
    boolean areMany = totals.remadeRows() > 1 && totals.remadeRows() >= NOTABLE_SHARE * rows;
    for (Account.Remade each : totals.remade()) {
      // A time-out always favours short answers, however rarely it strikes.
      boolean isTimeout = each.cause().equals("timeout");
      if (isTimeout || (areMany && each.rows() >= NOTABLE_SHARE * totals.remadeRows())) {
        concerns.add(
            new Warning(
                "remade_rows",
                Words.fill(
                    "rows were made again {} for `{}`, so the dataset may favour {}: {}",
                    Words.count(each.rows(), "time"),
                    each.column(),
                    isTimeout ? "short answers" : "what does not fail",
                    each.example())));
      }
    }
    return concerns;
  }

  private static boolean mayShareSeeds(History history) {
    return history.plan().deployments().stream()
        .anyMatch(each ->
            each.authored().server().type() == ServerType.VLLM
                && (history.attemptHistories().size() > 1 || each.topology().replicaCount() > 1));
  }

  private static void answers(Usage.Answers column, List<Warning> concerns) {
    String of =
        Words.fill(" of {} for `{}` ", Words.count(column.answers(), "answer"), column.column());
    if (column.cut() > 0) {
      concerns.add(
          new Warning(
              "cut_answers",
              column.cut()
                  + of
                  + "stopped at `max_tokens` or at the end of the context; raise it to get whole answers"));
    }
    if (column.empty() > 0) {
      concerns.add(
          new Warning(
              "empty_answers",
              column.empty() + of + "had no text; check the prompt and the model's chat template"));
    }
    if (column.repeated() > 1 && column.repeated() >= NOTABLE_SHARE * column.answers()) {
      concerns.add(
          new Warning(
              "repeated_answers",
              column.repeated()
                  + of
                  + "repeated an earlier one; if they should differ, vary the prompt or raise `temperature`"));
    }
  }

  /** One of each kind, with the shards that it applies to. */
  private static List<Warning> ofRunningAttempts(History history) {
    Map<String, String> messages = new LinkedHashMap<>();
    Map<String, List<Integer>> shards = new HashMap<>();
    for (AttemptHistory attempt : history.attemptHistories()) {
      Account account = attempt.account();
      if (account != null && !attempt.state().isFinal()) {
        for (Warning concern : ofRunning(account, history.allowedRejects(attempt))) {
          messages.putIfAbsent(concern.kind, concern.message);
          shards.computeIfAbsent(concern.kind, _ -> new ArrayList<>()).add(attempt.shard());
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
    List<Warning> concerns = new ArrayList<>();
    if (account.outage() != null) {
      concerns.add(new Warning("outage", "requests keep failing, " + account.outage()));
    } else if (account.silentSince() != null) {
      concerns.add(
          new Warning(
              "no_tokens",
              "no token has come since "
                  + account.silentSince().toString().replaceFirst("T(.{8}).*", " $1 UTC")
                  + ", though requests are open"));
    }
    if (account.exhausted() > allowedRejects) {
      concerns.add(
          new Warning(
              "failing_records",
              Words.fill(
                  "it cannot be complete: {} failed for good, and `invocation.max_rejected` allows {}",
                  Words.count(account.exhausted(), "record"),
                  allowedRejects)));
    }
    return concerns;
  }
}
