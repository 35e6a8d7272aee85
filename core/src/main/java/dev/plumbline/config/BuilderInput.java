package dev.plumbline.config;

import dev.plumbline.contracts.LocalPath;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a run's builder is: exactly one of {@code source} and {@code inline} is set. The rest is
 * for a recipe.
 */
public record BuilderInput(
    @Nullable LocalPath source,
    Node.@Nullable Mapping inline,
    Node.@Nullable Mapping arguments,
    @Nullable List<String> seedReaders) {
  private static final Shape<LocalPath> FILE =
      LocalPath.shape(
          "a path that ends in `.yaml`, `.yml`, `.json`, `.py` or `.py:FUNCTION`",
          "builder.yaml",
          text -> text.matches("(?is).*\\.(?:yaml|yml|json)") || RecipeName.accepts(text));
  private static final Format READER =
      Format.of("a Python name, or `MODULE:NAME`", "MyReader").matching("(?U)(?:[\\w.]+:)?\\w+");

  public static final Shape<BuilderInput> SHAPE = Shapes.object(BuilderInput::declare);

  /** Creates an input without the settings of a recipe. */
  public BuilderInput(@Nullable LocalPath source, Node.@Nullable Mapping inline) {
    this(source, inline, null, null);
  }

  public Optional<RecipeName> recipe() {
    return RecipeName.of(source);
  }

  private static BuilderInput declare(Fields<BuilderInput> f) {
    return new BuilderInput(
        f.key("source", FILE, BuilderInput::source)
            .doc("The builder's file or a Python recipe, relative to the run file or absolute.")
            .orNull(),
        f.key("inline", Shapes.ANY_OBJECT, BuilderInput::inline)
            .doc("The builder itself, in place of `source`.")
            .orNull(),
        f.key("arguments", Shapes.ANY_OBJECT, BuilderInput::arguments)
            .doc("The keyword arguments of a recipe's function, or the options of a script.")
            .orOmit(),
        f.key("seed_readers", Shapes.list(READER), BuilderInput::seedReaders)
            .doc("The seed readers that a recipe gives to `DataDesigner(...)`.")
            .orOmit());
  }
}
