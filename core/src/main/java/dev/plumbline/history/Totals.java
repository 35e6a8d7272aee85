package dev.plumbline.history;

import dev.plumbline.journal.Account;
import dev.plumbline.journal.Usage;
import dev.plumbline.state.AttemptManifest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The totals of a whole run, over all its attempts.
 *
 * @param remade the failed tries that were retried, most frequent first
 * @param rejectedRows the winners' rejects, plus the records that running attempts are expected to
 *     reject
 * @param isComplete false if an attempt has generated rows but has not written {@code account.json}
 */
public record Totals(
    Usage usage,
    List<Account.Remade> remade,
    long rejectedRows,
    double gpuHours,
    boolean isComplete) {
  public static Totals of(History history) {
    Usage usage = Usage.NONE;
    Map<String, Account.Remade> remade = new TreeMap<>();
    long rejected = 0;
    boolean isComplete = true;
    for (AttemptHistory attempt : history.attemptHistories()) {
      Account account = attempt.account();
      rejected += attempt.rejected();
      if (account != null) {
        usage = usage.plus(account.usage());
        account.remade().forEach(each -> remade.merge(each.key(), each, Account.Remade::plus));
        rejected +=
            attempt.state().isFinal()
                ? 0
                : Math.min(account.exhausted(), history.allowedRejects(attempt));
      } else if (attempt.progress() != null || attempt.state() == AttemptManifest.State.SUCCEEDED) {
        usage =
            usage.plus(
                new Usage(
                    0, 0, attempt.progress() == null ? 0 : attempt.progress().tokens(), List.of()));
        isComplete = false;
      }
    }
    return new Totals(
        usage,
        remade.values().stream().sorted(Comparator.comparingLong(each -> -each.rows())).toList(),
        rejected,
        history.nodeHours() * history.plan().resolvedGpusPerNode(),
        isComplete);
  }

  public long remadeRows() {
    return remade.stream().mapToLong(Account.Remade::rows).sum();
  }
}
