package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Account;
import dev.plumbline.runner.system.RunnerException;
import java.util.List;
import java.util.Map;

/** Where a job says how far it has come with its records. */
public interface ProgressLog {
  Timestamp now();

  void report(
      long kept,
      long rows,
      Map<String, Long> filtered,
      long tokens,
      boolean isStalled,
      boolean hasNewColumns)
      throws RunnerException;

  void account(Account account) throws RunnerException;

  /** The first records that have used up their tries. */
  void exhausted(List<Reject> records) throws RunnerException;
}
