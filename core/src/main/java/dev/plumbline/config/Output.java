package dev.plumbline.config;

import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** The merged dataset, as the run file asks for it. */
public record Output(
    @Nullable AuthoredPath root,
    FileFormat format,
    int partitions,
    @Nullable Layout layout,
    Shaping shaping) {
  /** The kind of file that holds the dataset. */
  public enum FileFormat {
    PARQUET,
    JSONL
  }

  /** Where in its folder the dataset's files are. */
  public enum Layout {
    /** At the top. */
    FLAT,
    /** In {@code data/}, beside a dataset card for the Hugging Face Hub. */
    HUB
  }

  public static final Shape<Output> SHAPE = Shapes.object(Output::declare);

  /** What an absent {@code output} means. */
  public static final Output DEFAULT = SHAPE.example();

  public Output at(@Nullable AuthoredPath folder) {
    return new Output(folder, format, partitions, layout, shaping);
  }

  /** Only the layout {@code hub} has a card, so a card implies it. */
  public Output with(Shaping other) {
    return new Output(
        root,
        format,
        partitions,
        layout == null && !other.card().equals(Shaping.Card.NONE) ? Layout.HUB : layout,
        other);
  }

  private static Output declare(Fields<Output> f) {
    f.refuse("require_exact_record_count", "remove it: the count is always exact");
    return new Output(
        f.key("root", AuthoredPath.SHAPE, Output::root)
            .doc(
                "The dataset's folder, which must not overlap run state or inputs. Default: `merge-output` in the run's folder.")
            .orNull(),
        f.key("format", Shapes.choice(FileFormat.values()), Output::format)
            .doc("The kind of file.")
            .orElse(FileFormat.PARQUET),
        f.key("partitions", Shapes.COUNT, Output::partitions).doc("The number of files.").orElse(1),
        f.key("layout", Shapes.choice(Layout.values()), Output::layout)
            .doc(
                "`hub` puts the files in `data/`, beside a dataset card. Default: `flat`, unless there is a `card`.")
            .orOmit(),
        Shaping.declare(f, Output::shaping));
  }
}
