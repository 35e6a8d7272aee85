package dev.plumbline.checks.invariants;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides whether a builder's structure is valid enough for the other checks to inspect it. */
public final class BuilderShape {
  private static final List<String> RETIRED =
      List.of("dependencies", "sandbox_config", "server_configs");
  private static final List<String> WRAPPER_KEYS = List.of(Builder.WRAPPER, "library_version");

  private BuilderShape() {}

  /** The builder at this place, or null if it has no body. */
  public static @Nullable Builder read(Place root, Findings findings) {
    if (!(root.node() instanceof Node.Mapping document)) {
      return null;
    }
    Builder builder = new Builder(root);
    boolean wrapped = root.at(Builder.WRAPPER).isWritten();
    for (Node.Entry entry : document.entries()) {
      Place key = root.at(entry.name());
      if (RETIRED.contains(entry.name())) {
        findings
            .report(Code.BUILDER_SHAPE, key, "a builder cannot have {}", key.name())
            .atKey()
            .help("remove it: the run file says what is installed and served");
      } else if (wrapped && !WRAPPER_KEYS.contains(entry.name())) {
        findings
            .report(
                Code.BUILDER_SHAPE,
                key,
                "only `library_version` may stand beside `data_designer`, not {}",
                key.name())
            .atKey()
            .help("indent it under `data_designer`, or remove it");
        findings.markInvalid(builder.body().at(entry.name()));
      }
    }
    Place version = root.at("library_version");
    if (wrapped && version.isSet() && version.string() == null) {
      findings
          .report(Code.BUILDER_SHAPE, version, "`library_version` must be a string")
          .help("put it in quotes, or remove it");
    }
    if (wrapped
        ? builder.body().node() instanceof Node.Mapping
        : builder.columns().node() instanceof Node.Sequence) {
      return builder;
    }
    findings
        .report(
            Code.BUILDER_SHAPE,
            wrapped ? builder.body() : builder.columns(),
            "this is not a builder: it has no `data_designer` object and no `columns` list")
        .help("export one with `builder.write_config(...)` in Data Designer");
    return null;
  }

  /** The builder's model aliases, or null if some of them cannot be determined. */
  public static @Nullable Located<List<String>> aliases(Builder builder, Findings findings) {
    Place models = builder.models();
    if (models.isSet() && !(models.node() instanceof Node.Sequence)) {
      findings
          .report(Code.BUILDER_ALIASES, models, "`model_configs` must be a list")
          .help("start each model with `- alias: NAME`");
      return null;
    }
    Repeats repeats =
        new Repeats(
            Code.BUILDER_ALIASES, "the alias", "give each model an alias of its own", findings);
    for (Place model : models.items()) {
      String alias = model.at("alias").string();
      if (alias == null) {
        findings
            .report(
                Code.BUILDER_ALIASES,
                model.at("alias"),
                "this model has no `alias` that is a string")
            .help("add one, as in `alias: writer`");
      } else {
        repeats.see(alias, model.at("alias"));
      }
    }
    int count = Math.max(1, models.items().size());
    return IntStream.range(0, count).allMatch(i -> findings.isValid(models.at(i).at("alias")))
        ? new Located<>(List.copyOf(builder.modelsByAlias().keySet()), models)
        : null;
  }

  /**
   * Whether the place has a name as a string. An unquoted `on` or `010` would be stored as another
   * type.
   */
  public static boolean isReference(Place name, Code rule, Findings findings) {
    if (name.isSet() && name.string() == null) {
      findings
          .report(rule, name, "{} must be a string", name.name())
          .help("put the name in quotes");
    }
    return name.string() != null;
  }
}
