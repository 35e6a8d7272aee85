package dev.plumbline.compiler.draft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.config.RecipeName;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import dev.plumbline.shape.Schemas;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run file with stages. Each stage is then read as a run file of its own, through a {@link
 * StageView}.
 */
public record StageFile(Place root, Identifier name, List<Entry> stages) {
  static final String STAGES = "stages";
  static final String REVIEWED = "reviewed";
  private static final int MOST_STAGES = 100;

  /**
   * One stage.
   *
   * @param own its keys in the run file. A recipe's stage need not have any
   * @param records the number that the recipe gives
   */
  public record Entry(Identifier name, Place own, @Nullable Long records) {
    /** The file that replaces its rows. */
    public Optional<Located<AuthoredPath>> reviewed(Findings findings) {
      return Optional.of(own.at(REVIEWED))
          .filter(Place::isSet)
          .map(place -> AuthoredPath.SHAPE.read(place, Strictness.AUTHORED, findings));
    }
  }

  public static boolean listsStages(Place root) {
    return root.at(STAGES).isWritten();
  }

  /** Whether the only builder is a recipe, which must then be a workflow. */
  public static boolean hasOnlyARecipe(Place root) {
    return RecipeName.accepts(root.at("builder", "source").spelling())
        && root.at(STAGES).items().stream().noneMatch(stage -> stage.at("builder").isSet());
  }

  /** With {@code ofRecipe}, the run file's {@code stages} only add keys to the recipe's. */
  public static StageFile read(Place root, List<LockedRecipe.Stage> ofRecipe, Findings findings) {
    List<Entry> listed = listed(root.at(STAGES), findings);
    StageFile file =
        new StageFile(
            root,
            nameIn(root, findings),
            ofRecipe.isEmpty()
                ? listed
                : ofRecipe.stream()
                    .map(stage ->
                        new Entry(
                            stage.name(),
                            listed.stream()
                                .filter(each -> each.name.equals(stage.name()))
                                .map(Entry::own)
                                .findFirst()
                                .orElse(root.at(STAGES).at(Integer.MAX_VALUE)),
                            stage.records()))
                    .toList());
    for (Entry entry : listed) {
      if (!file.names().contains(entry.name.text())) {
        findings
            .report(
                Code.STAGE_INVALID,
                entry.own.at("name"),
                "the recipe has no stage `{}`",
                entry.name)
            .help("{}", Spelling.suggest(entry.name.text(), file.names(), "use"));
      }
    }
    IntStream.range(0, file.stages.size()).forEach(index -> file.checkPosition(index, findings));
    file.checkSplitBy(findings);
    return file;
  }

  /**
   * Any key may be left to the top or to a stage, so it requires only what an item of a list needs.
   */
  public static Node.Mapping schema() {
    Node top =
        withoutRequired(
            Schemas.document(
                "Plumbline run file with stages", RunConfig.SHAPE, Strictness.AUTHORED));
    Node stage =
        Overlay.with(
            withoutRequired(RunConfig.SHAPE.schema(Strictness.AUTHORED)),
            "/properties/" + REVIEWED,
            AuthoredPath.SHAPE.schema(Strictness.AUTHORED));
    return (Node.Mapping)
        Overlay.with(
            top,
            "/properties/" + STAGES,
            Node.Mapping.EMPTY.with("type", "array").with("items", stage));
  }

  private static Node withoutRequired(Node schema) {
    return schema instanceof Node.Mapping object
        ? new Node.Mapping(
            object.without("required").entries().stream()
                .map(each ->
                    each.name().equals("items")
                        ? each
                        : new Node.Entry(each.key(), withoutRequired(each.value())))
                .toList(),
            object.span())
        : schema;
  }

  public List<String> names() {
    return stages.stream().map(each -> each.name.text()).toList();
  }

  /** The name of a stage's runs. */
  public static Identifier runName(Identifier file, Identifier stage) {
    String both = file + "." + stage;
    return new Identifier(
        RunId.shortened(both).equals(both)
            ? both
            : RunId.shortened(Sha256.of(both.getBytes(UTF_8)).hex().substring(0, 8) + "." + stage));
  }

  private static List<Entry> listed(Place list, Findings findings) {
    if (list.isWritten() && (list.items().isEmpty() || list.items().size() > MOST_STAGES)) {
      findings
          .report(
              Code.STAGE_INVALID, list, "`stages` must be a list of 1 to {} stages", MOST_STAGES)
          .help("start each stage with `- name: NAME`");
      return List.of();
    }
    Repeats repeats =
        new Repeats(Code.STAGE_INVALID, "the name", "give each stage a name of its own", findings);
    List<Entry> entries =
        list.items().stream()
            .map(stage -> new Entry(nameIn(stage, findings), stage, null))
            .toList();
    entries.stream()
        .filter(each -> findings.isValid(each.own.at("name")))
        .forEach(each -> repeats.see(each.name.text(), each.own.at("name")));
    return entries;
  }

  private static Identifier nameIn(Place owner, Findings findings) {
    if (!owner.at("name").isWritten()) {
      findings
          .report(Code.MISSING_KEY, owner.at("name"), "{} has no `name`", owner.name())
          .help("add one, as in `name: questions`");
      return Identifier.SHAPE.example();
    }
    return Identifier.SHAPE.read(owner.at("name"), Strictness.AUTHORED, findings).value();
  }

  /**
   * By default, rows are grouped by all the columns of the first seed. One corrected word would
   * part a row from its group.
   */
  private void checkSplitBy(Findings findings) {
    List<Place> outputs =
        Stream.concat(Stream.of(root), stages.reversed().stream().limit(1).map(Entry::own))
            .map(owner -> owner.at("output"))
            .toList();
    if (stages.stream().anyMatch(each -> each.own.at(REVIEWED).isSet())
        && outputs.stream().noneMatch(each -> each.at("split_by").isSet())) {
      outputs.stream()
          .map(each -> each.at("splits"))
          .filter(Place::isSet)
          .limit(1)
          .forEach(splits ->
              findings
                  .report(
                      Code.OUTPUT_SHAPE,
                      splits,
                      "a review may edit any column, so it is not known which rows belong together")
                  .atKey()
                  .help(
                      "set `split_by` to a column that the review leaves alone, such as the document's id"));
    }
  }

  private void checkPosition(int index, Findings findings) {
    Place own = stages.get(index).own;
    boolean isLast = index == stages.size() - 1;
    Place seed = own.at("invocation", "input_bindings", "seed_path");
    if (index > 0 && seed.isSet()) {
      findings
          .report(Code.STAGE_INVALID, seed, "this stage's seed is the stage before")
          .atKey()
          .help(
              "remove it; to replace that stage's rows with a file, give that stage `reviewed: FILE`");
    }
    if (isLast && own.at(REVIEWED).isSet()) {
      findings
          .report(
              Code.STAGE_INVALID, own.at(REVIEWED), "no stage follows that could read this file")
          .atKey()
          .help("put it into the stage whose rows you have reviewed, and add a stage after that");
    }
    if (!isLast && own.at("output", "splits").isSet()) {
      findings
          .report(
              Code.STAGE_INVALID, own.at("output", "splits"), "only the last stage can be split")
          .atKey()
          .help("move this to the `output` at the top");
    }
  }

  /**
   * Each stage takes only the deployments that it uses, so a misspelt alias would otherwise go
   * unnoticed. {@code used} has each stage's aliases.
   */
  public void checkAliases(List<List<String>> used, Findings findings) {
    unused(root, used.stream().flatMap(List::stream).distinct().toList(), findings);
    IntStream.range(0, stages.size())
        .forEach(index -> unused(stages.get(index).own, used.get(index), findings));
  }

  private static void unused(Place owner, List<String> used, Findings findings) {
    BiConsumer<String, Place> require =
        (alias, place) -> {
          if (!alias.isEmpty() && !used.contains(alias)) {
            findings
                .report(
                    Code.ALIAS_DECLARED, place, "no column uses a model with the alias `{}`", alias)
                .help(
                    "{}",
                    used.isEmpty()
                        ? "remove it"
                        : Spelling.suggest(alias, used, "remove it, or use"));
          }
        };
    for (Place deployment : owner.at("deployments").items()) {
      Stream.concat(
              Stream.of(deployment.at("model_alias")),
              deployment.at("also_serves").items().stream())
          .forEach(alias -> require.accept(alias.spelling(), alias));
    }
    if (owner.at("invocation", "model_concurrency").node() instanceof Node.Mapping byAlias) {
      byAlias
          .entries()
          .forEach(each ->
              require.accept(
                  each.name(), owner.at("invocation", "model_concurrency", each.name())));
    }
  }
}
