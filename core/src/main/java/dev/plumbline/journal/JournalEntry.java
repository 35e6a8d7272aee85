package dev.plumbline.journal;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.state.RecordFormat;

/**
 * {@code journal/0001.json}: one decision for the whole run. Only one writer can create the entry
 * with a given number, so all decisions have a single order.
 */
public record JournalEntry(Timestamp createdAt, ProcessId author, Decision decision) {
  public static final RecordFormat<JournalEntry> FORMAT =
      RecordFormat.of("journal entry", JournalEntry::declare);

  private static JournalEntry declare(Fields<JournalEntry> f) {
    return new JournalEntry(
        f.key("created_at", Timestamp.SHAPE, JournalEntry::createdAt).required(),
        f.key("author", ProcessId.SHAPE, JournalEntry::author).required(),
        f.key("decision", Decision.SHAPE, JournalEntry::decision).required());
  }
}
