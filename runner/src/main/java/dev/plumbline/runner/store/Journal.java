package dev.plumbline.runner.store;

import dev.plumbline.contracts.Numbered;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import dev.plumbline.plan.Addresses;
import dev.plumbline.reconcile.LoggedDecision;
import dev.plumbline.runner.system.RunnerException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A run's decisions, in order. A settled decision never changes, so it is read only once. */
public final class Journal {
  private static final Numbered ENTRY = new Numbered(RunFolder.JOURNAL + "/", 4);

  private final Records records;
  private final List<LoggedDecision> known = new ArrayList<>();

  public Journal(Records records) {
    this.records = records;
  }

  public List<LoggedDecision> read() throws RunnerException {
    for (int i = 0; i < known.size(); i++) {
      if (!known.get(i).isSettled()) {
        known.set(i, logged(i + 1, known.get(i).entry()));
      }
    }
    while (true) {
      Optional<JournalEntry> next = entry(known.size() + 1);
      if (next.isEmpty()) {
        return List.copyOf(known);
      }
      known.add(logged(known.size() + 1, next.get()));
    }
  }

  /** Where the run's external servers are, by the latest entry that says so. */
  public Addresses addresses() throws RunnerException {
    return read().reversed().stream()
        .flatMap(logged ->
            logged.decision() instanceof Decision.Connect connect
                ? Stream.of(connect.addresses())
                : Stream.empty())
        .findFirst()
        .orElse(Addresses.NONE);
  }

  public Optional<JournalEntry> entry(int number) throws RunnerException {
    return records.value(JournalEntry.FORMAT, file(number, ".json"));
  }

  /**
   * False if another entry has that number, which means that the decision was based on outdated
   * state.
   */
  public boolean append(int number, JournalEntry entry) throws RunnerException {
    return records.create(JournalEntry.FORMAT, file(number, ".json"), entry);
  }

  /** Appends a decision that applies regardless of earlier ones. Returns its number. */
  public int append(JournalEntry entry) throws RunnerException {
    int number = read().size() + 1;
    while (!append(number, entry)) {
      number++;
    }
    return number;
  }

  /** Proposes an outcome. Returns the one that was written first, possibly by another process. */
  public Outcome conclude(int number, Outcome proposal) throws RunnerException {
    return records.agree(Outcome.FORMAT, file(number, ".outcome.json"), proposal);
  }

  public void markReleased(int number) throws RunnerException {
    records.store().create(file(number, ".released"), new byte[0]);
  }

  private LoggedDecision logged(int number, JournalEntry entry) throws RunnerException {
    boolean isReleased = records.store().exists(file(number, ".released"));
    return new LoggedDecision(
        number,
        entry,
        records.value(Outcome.FORMAT, file(number, ".outcome.json")).orElse(null),
        isReleased);
  }

  private static RelativePath file(int number, String suffix) {
    return new RelativePath(ENTRY.of(number) + suffix);
  }
}
