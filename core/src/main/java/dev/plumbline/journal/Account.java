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
 * {@code account.json}: what an attempt has spent, and how its records have fared.
 *
 * @param exhausted the records that have used up their tries
 * @param outage what a model says, while it keeps failing and no record is to blame
 * @param silentSince when the last token came, if that is long ago and requests are open
 */
public record Account(
    Timestamp updatedAt,
    Usage usage,
    List<Remade> remade,
    long exhausted,
    @Nullable String outage,
    @Nullable Timestamp silentSince) {
  public static final String FILE = "account.json";

  /** Failed tries that were followed by another, with the message of the first. */
  public record Remade(String column, String cause, long rows, String example) {
    public static final Shape<Remade> SHAPE =
        Shapes.object(f ->
            new Remade(
                f.key("column", Format.STRING, Remade::column).required(),
                f.key("cause", Format.WORD, Remade::cause).required(),
                f.key("rows", Shapes.LONG_COUNT, Remade::rows).required(),
                f.key("example", Format.STRING, Remade::example).required()));

    /** The same for those that can be added up. */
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
        f.key("outage", Format.STRING, Account::outage).orNull(),
        f.key("silent_since", Timestamp.SHAPE, Account::silentSince).orNull());
  }
}
