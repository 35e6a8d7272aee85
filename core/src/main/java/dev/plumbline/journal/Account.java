package dev.plumbline.journal;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code account.json}: an attempt's model usage, and its retried and failed records.
 *
 * @param exhausted the number of records that have used up their tries
 * @param cutRecords how many of those had a cut answer
 * @param outage the error from a model that keeps failing, if no record causes the failures
 * @param silentSince when the last token arrived, if that was long ago and requests are still open
 * @param sickReplicas says of each replica that was taken out why it was
 */
public record Account(
    Timestamp updatedAt,
    Usage usage,
    List<Remade> remade,
    long exhausted,
    long cutRecords,
    @Nullable String outage,
    @Nullable Timestamp silentSince,
    List<ModelTime> models,
    List<String> sickReplicas,
    List<Turn> turns) {
  public static final String FILE = "account.json";

  /** Failed tries that were retried, with the message of the first failure. */
  public record Remade(String column, String cause, long rows, String example) {
    public static final Shape<Remade> SHAPE =
        Shapes.object(f ->
            new Remade(
                f.key("column", Format.STRING, Remade::column).required(),
                f.key("cause", Format.WORD, Remade::cause).required(),
                f.key("rows", Shapes.LONG_COUNT, Remade::rows).required(),
                f.key("example", Format.STRING, Remade::example).required()));

    /** Entries with the same key can be added together. */
    public String key() {
      return column + " " + cause;
    }

    public Remade plus(Remade more) {
      return new Remade(column, cause, rows + more.rows, example);
    }
  }

  public static final RecordFormat<Account> FORMAT = RecordFormat.of("account", Account::declare);

  private static Account declare(Fields<Account> f) {
    return new Account(
        f.key("updated_at", Timestamp.SHAPE, Account::updatedAt).required(),
        f.key("usage", Usage.SHAPE, Account::usage).required(),
        f.key("remade", Shapes.list(Remade.SHAPE), Account::remade).required(),
        f.key("exhausted", Shapes.LONG_INDEX, Account::exhausted).required(),
        f.key("cut_records", Shapes.LONG_COUNT, Account::cutRecords).omitIf(0L),
        f.key("outage", Format.STRING, Account::outage).orNull(),
        f.key("silent_since", Timestamp.SHAPE, Account::silentSince).orNull(),
        f.key("models", Shapes.list(ModelTime.SHAPE), Account::models).omitIf(List.of()),
        f.key("sick_replicas", Shapes.list(Format.STRING), Account::sickReplicas).omitIf(List.of()),
        f.key("turns", Shapes.list(Turn.SHAPE), Account::turns).omitIf(List.of()));
  }
}
