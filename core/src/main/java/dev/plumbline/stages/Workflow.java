package dev.plumbline.stages;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.Stage;
import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.RecordFormat;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code workflow.json}: all that the stages' plans are compiled from, but for their seeds. An edit
 * after the submission does not reach it.
 *
 * @param neighbours the files that the run file names, such as builders
 * @param ofRecipe see {@link Stage}
 * @param stages those to run, which may be only the first of the run file's
 */
public record Workflow(
    Identifier name,
    Source run,
    @Nullable Source profile,
    Map<String, Source> neighbours,
    @Nullable String cluster,
    List<String> hostnames,
    List<LockedRecipe.Stage> ofRecipe,
    List<Step> stages,
    Request request) {
  public static final RelativePath FILE = new RelativePath("workflow.json");
  public static final RecordFormat<Workflow> FORMAT =
      RecordFormat.large("workflow", Workflow::declare);

  /** {@code reviewed} replaces the stage's rows as the next one's seed. */
  public record Step(Identifier name, Node.Mapping lock, Stage.@Nullable Seed reviewed) {
    private static final Shape<Stage.Seed> SEED =
        Shapes.object(f ->
            new Stage.Seed(
                f.key("path", AbsolutePath.SHAPE, Stage.Seed::path).required(),
                f.key("sha256", Sha256.SHAPE, Stage.Seed::pin).required(),
                f.key("rows", Shapes.LONG_COUNT, Stage.Seed::rows).required(),
                false));
    private static final Shape<Step> SHAPE =
        Shapes.object(f ->
            new Step(
                f.key("name", Identifier.SHAPE, Step::name).required(),
                f.key("lock", Shapes.ANY_OBJECT, Step::lock).required(),
                f.key("reviewed", SEED, Step::reviewed).orNull()));

    public Source lockFile() {
      return new Source("the lock of " + name, Canonical.PRETTY.bytes(lock));
    }
  }

  /**
   * What the command line adds.
   *
   * @param sources by stage, the runs that {@code --reuse} has named. Any other stage takes its own
   *     earlier run that saves most
   * @param isCopy whether each stage is made again, even if its run exists
   * @param isPartial whether the run file has further stages
   */
  public record Request(
      boolean reuses, Map<String, RunId> sources, boolean isCopy, boolean isPartial) {
    public static final Request PLAIN = new Request(false, Map.of(), false, false);
    private static final Shape<Request> SHAPE =
        Shapes.object(f ->
            new Request(
                f.key("reuses", Shapes.BOOLEAN, Request::reuses).required(),
                    f.key("sources", Shapes.map(Format.TEXT, RunId.SHAPE), Request::sources)
                        .required(),
                f.key("is_copy", Shapes.BOOLEAN, Request::isCopy).required(),
                    f.key("is_partial", Shapes.BOOLEAN, Request::isPartial).required()));
  }

  /** A stage's run, and the verified record of its dataset. */
  public record Finished(ResolvedPlan plan, CollectionResult result) {
    public Stage.Seed asSeed() {
      List<DataFile> files = result.dataFiles();
      return new Stage.Seed(
          plan.destination().root(),
          Pin.Content.digestOf(
              files.stream().map(file -> file.relativePath().text()).toList(),
              files.stream().map(DataFile::sha256).toList()),
          result.actualRecords(),
          false);
    }
  }

  /** The stage that has this run's name, or else the first. */
  public String stageOf(RunId run) {
    return stages.stream()
        .filter(each ->
            RunId.nameIn(run.text()).equals(Optional.of(StageFile.runName(name, each.name).text())))
        .findFirst()
        .orElse(stages.getFirst())
        .name
        .text();
  }

  public List<String> names() {
    return stages.stream().map(each -> each.name.text()).toList();
  }

  /** The first {@code count} stages, as the command line asks for them. */
  public Workflow until(int count, boolean reuses, Map<String, RunId> sources, boolean isCopy) {
    return new Workflow(
        name,
        run,
        profile,
        neighbours,
        cluster,
        hostnames,
        ofRecipe,
        stages.subList(0, count),
        new Request(reuses, sources, isCopy, count < stages.size()));
  }

  /**
   * The same files give the same id, under whatever names they were read. A copy only adds its
   * number.
   */
  public RunId id() {
    Node content =
        ((Node.Mapping) Shapes.object(Workflow::declare).write(this))
            .with(
                "request",
                Request.SHAPE.write(
                    new Request(request.reuses, request.sources, false, request.isPartial)))
            .with("run", encoded(run))
            .with("profile", profile == null ? "" : encoded(profile))
            .with(
                "neighbours",
                Node.of(
                    new TreeMap<>(neighbours).values().stream().toList(),
                    each -> Node.of(encoded(each))));
    return RunId.of(name.text(), Sha256.of(Canonical.COMPACT, content));
  }

  public Authored authored() {
    return new Authored(
        run,
        profile,
        path ->
            neighbours.containsKey(path.text())
                ? new Authored.Found(neighbours.get(path.text()))
                : new Authored.Missing("it was not part of the submission", List.of()));
  }

  /** For the stage after these, with its seed filled in. */
  public Options optionsAfter(List<Finished> earlier) {
    int index = earlier.size();
    return new Options(cluster, hostnames, null)
        .forStage(
            new Stage(
                index,
                ofRecipe,
                index == 0
                    ? null
                    : requireNonNullElse(
                        stages.get(index - 1).reviewed, earlier.getLast().asSeed()),
                IntStream.range(0, index)
                    .mapToObj(i ->
                        new Shaping.EarlierStage(
                            stages.get(i).name,
                            earlier.get(i).plan.runId(),
                            stages.get(i).reviewed != null))
                    .toList()));
  }

  private static String encoded(Source file) {
    return Base64.getEncoder().encodeToString(file.bytes());
  }

  private static Workflow declare(Fields<Workflow> f) {
    Shape<Source> file =
        Shapes.object(g ->
            new Source(
                g.key("name", Format.STRING, Source::name).required(),
                Base64.getDecoder()
                    .decode(
                        g.key(
                                "base64",
                                Format.of("Base64", "")
                                    .matching("[A-Za-z0-9+/]*={0,2}")
                                    .where(text -> text.length() % 4 == 0),
                                Workflow::encoded)
                            .required())));
    return new Workflow(
        f.key("name", Identifier.SHAPE, Workflow::name).required(),
        f.key("run", file, Workflow::run).required(),
        f.key("profile", file, Workflow::profile).orNull(),
        f.key("neighbours", Shapes.map(Format.STRING, file), Workflow::neighbours).required(),
        f.key("cluster", Format.STRING, Workflow::cluster).orNull(),
        f.key("hostnames", Shapes.STRINGS, Workflow::hostnames).required(),
        f.key("recipe_stages", LockedRecipe.Stage.LIST, Workflow::ofRecipe).required(),
        f.key("stages", Shapes.nonEmptyList(Step.SHAPE), Workflow::stages).required(),
        f.key("request", Request.SHAPE, Workflow::request).required());
  }
}
