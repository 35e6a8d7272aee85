package dev.plumbline.compiler.draft;

import static java.util.Objects.requireNonNull;

import dev.plumbline.compiler.Stage;
import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One stage as the run file of an ordinary run: its own keys over those at the top. */
public record StageView(StageFile file, Stage stage) {
  private static final String RECORDS = "/invocation/num_records";
  private static final String PER_SEED_ROW = "/invocation/" + Invocation.PER_SEED_ROW;

  public Place root(Findings findings) {
    Node run = withCount(written(), findings);
    run = Overlay.with(run, "/name", text(StageFile.runName(file.name(), entry().name()).text()));
    run = orElse(run, "/invocation/dataset_name", text(file.name().text()));
    Place inline = at(run, "/builder/inline");
    return at(
        inline.isSet()
            ? Overlay.with(
                run, inline.pointer(), requireNonNull(builder(inline, stage, findings).node()))
            : run,
        "");
  }

  /** Whether the number of its records follows from the rows of the stage before. */
  public boolean followsSeed() {
    return stage.index() > 0 && !at(written(), RECORDS).isSet();
  }

  /**
   * A number of seed rows with which all its counts are valid. It stands in for one that cannot be
   * known yet.
   */
  public long enoughRows() {
    Node run = written();
    return Stream.of("/keep/rows", "/array_tasks/count", "/output/partitions", RECORDS)
            .mapToLong(pointer -> Math.min(number(run, pointer).orElse(1L), Integer.MAX_VALUE))
            .max()
            .orElseThrow()
        * 10;
  }

  /** A stage's builder has the stage before as its seed, and only the models that it uses. */
  static Place builder(Place root, @Nullable Stage stage, Findings findings) {
    Builder builder = new Builder(root);
    Node tree = root.node();
    if (stage == null || tree == null) {
      return root;
    }
    String body = builder.body().pointer().substring(root.pointer().length());
    // With a misspelt alias, all models stay, so that the error can suggest one.
    boolean areKnown =
        builder.columns().items().stream()
            .map(column -> column.at("model_alias"))
            .allMatch(
                alias -> !alias.isSet() || builder.modelsByAlias().containsKey(alias.spelling()));
    if (areKnown && builder.models().node() instanceof Node.Sequence models) {
      tree =
          Overlay.with(
              tree,
              body + "/model_configs",
              new Node.Sequence(
                  models.items().stream()
                      .filter(model ->
                          model.string("alias") == null
                              || builder.uses(requireNonNull(model.string("alias"))))
                      .toList(),
                  models.span()));
    }
    if (stage.seed() != null) {
      if (builder.seed().at("source").isSet()) {
        findings
            .report(
                Code.STAGE_DOUBTFUL,
                builder.seed().at("source"),
                "this seed is not read, since the stage before takes its place")
            .atKey()
            .help("remove it, unless the builder also runs by itself");
      }
      tree =
          Overlay.with(
              Overlay.without(tree, body + "/seed_config/source"),
              body + "/seed_config/source/seed_type",
              new Node.Text("local", tree.span()));
      tree =
          Overlay.with(
              tree,
              body + "/seed_config/source/path",
              new Node.Text(stage.seed().path().text(), tree.span()));
    }
    return Place.root(root.source(), tree);
  }

  private StageFile.Entry entry() {
    return file.stages().get(stage.index());
  }

  /**
   * The seed and the count at the top are the first stage's, and what shapes the dataset is the
   * last one's.
   */
  private Node written() {
    Node top = Overlay.without(requireNonNull(file.root().node()), "/" + StageFile.STAGES);
    if (stage.index() > 0) {
      top =
          Overlay.without(
              top,
              RECORDS,
              PER_SEED_ROW,
              "/invocation/input_bindings/seed_path",
              "/builder/inline/seed_config",
              "/builder/inline/data_designer/seed_config");
    }
    if (stage.index() < file.stages().size() - 1) {
      top = Overlay.without(top, "/output", "/expand");
    }
    Node own = entry().own().node();
    if (own != null && (at(own, RECORDS).isSet() || at(own, PER_SEED_ROW).isSet())) {
      top = Overlay.without(top, RECORDS, PER_SEED_ROW);
    }
    Node run =
        own == null ? top : Overlay.merged(top, Overlay.without(own, "/" + StageFile.REVIEWED));
    return entry().records() == null || at(run, PER_SEED_ROW).isSet()
        ? run
        : orElse(run, RECORDS, integer(entry().records()));
  }

  /**
   * The rows of the stage before cannot be foreseen, so a stage gets no more shards and files than
   * it has records.
   */
  private Node withCount(Node written, Findings findings) {
    Stage.Seed seed = stage.seed();
    boolean hasCount = at(written, RECORDS).isSet() || at(written, PER_SEED_ROW).isSet();
    if (seed == null) {
      return hasCount ? written : Overlay.with(written, PER_SEED_ROW, integer(1));
    }
    if (seed.isOpen()) {
      // These would judge a number of rows that only stands in for the real one.
      findings.allow(Code.SEED_RANGE);
      findings.allow(Code.SEED_REPEATS);
    }
    Node run = hasCount ? written : Overlay.with(written, RECORDS, integer(seed.rows()));
    long records =
        number(run, RECORDS)
            .orElseGet(() ->
                seed.rows()
                    * Math.min(number(written, PER_SEED_ROW).orElse(1L), Integer.MAX_VALUE));
    for (String pointer :
        followsSeed()
            ? List.of("/array_tasks/count", "/array_tasks/max_concurrent", "/output/partitions")
            : List.<String>of()) {
      run =
          number(run, pointer).orElse(0L) > records
              ? Overlay.with(run, pointer, integer(records))
              : run;
    }
    return run;
  }

  private Node orElse(Node tree, String pointer, Node value) {
    return at(tree, pointer).isSet() ? tree : Overlay.with(tree, pointer, value);
  }

  private Optional<Long> number(Node tree, String pointer) {
    return at(tree, pointer).node() instanceof Node.Int
        ? Builder.wholeNumber(at(tree, pointer)).filter(count -> count > 0)
        : Optional.empty();
  }

  private Place at(Node tree, String pointer) {
    return Place.root(file.root().source(), tree).following(pointer);
  }

  private Node text(String value) {
    return new Node.Text(value, span());
  }

  private Node integer(long value) {
    return new Node.Int(Long.toString(value), Long.toString(value), span());
  }

  /** A value that the user has not written is shown at the stage's name. */
  private Span span() {
    return Stream.of(entry().own(), file.root())
        .flatMap(owner -> Stream.ofNullable(owner.at("name").node()))
        .findFirst()
        .map(Node::span)
        .orElse(Span.START);
  }
}
