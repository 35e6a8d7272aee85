package dev.plumbline.runner.merge;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Output;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.JobSecrets;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.SavedTexts;
import dev.plumbline.runner.saved.VerifiedOutput;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.AttachmentKind;
import dev.plumbline.saved.Segment;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Scrubber;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.Gather;
import dev.plumbline.wire.ProcessRows;
import dev.plumbline.wire.PruneImages;
import dev.plumbline.wire.SecretPattern;
import dev.plumbline.wire.ShapeRows;
import dev.plumbline.wire.Sift;
import dev.plumbline.wire.WrittenRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Puts the shards' attachments into a dataset's folder, takes out the rows that are not kept, runs
 * the processors that need all the rows, and shapes the result.
 */
record Finisher(Host host, Run run) {
  static List<String> pendingProcessors(List<VerifiedOutput> shards) {
    return shards.stream()
        .flatMap(shard -> shard.attachments().pendingProcessors().stream())
        .distinct()
        .toList();
  }

  void gather(List<VerifiedOutput> shards, Path folder) throws IOException, RunnerException {
    inheritImages(shards, folder);
    if (shards.stream().anyMatch(shard -> !shard.delivered().isEmpty())) {
      List<Gather.Attachments> attachments =
          shards.stream()
              .map(shard ->
                  new Gather.Attachments(
                      shard.shard().recordRange().startIndex(),
                      shard.candidate().attachmentFolder(),
                      shard.delivered()))
              .toList();
      new Parts(host, run)
          .call(Gather.COMMAND, new Gather(attachments, folder.toString()))
          .orElseThrow(this::refusal);
      hideSite(folder);
    }
  }

  /** What {@code keep.unique} compares of these shards. */
  Texts texts(List<VerifiedOutput> shards) throws RunnerException {
    ResolvedPlan plan = run.plan();
    if (plan.keep().unique().isEmpty()) {
      return Texts.inMemory();
    }
    Builder builder = builder();
    List<Segment> compared =
        shards.stream()
            .flatMap(shard -> shard.segments(builder).stream())
            .filter(Segment::isCompared)
            .toList();
    return SavedTexts.read(
        PythonWorker.of(host, plan), plan.keep(), compared, Path.of(plan.folder().root().text()));
  }

  /**
   * The shards' rows without the {@code removed} records. If there are such, the rows go into
   * {@code scratch}, and the attachments in {@code folder} lose those records too.
   */
  List<Parts.Input> sift(
      List<VerifiedOutput> shards, List<RecordRange> removed, Path folder, Path scratch)
      throws RunnerException {
    List<Parts.Input> all = Parts.Input.of(shards);
    if (removed.isEmpty()) {
      return all;
    }
    List<RecordRange> positions = new ArrayList<>();
    long before = 0;
    for (RecordRange rows :
        shards.stream().flatMap(shard -> shard.account().rows().stream()).toList()) {
      for (RecordRange kept : Ranges.minus(List.of(rows), Ranges.within(removed, rows))) {
        long start = before + kept.startIndex() - rows.startIndex();
        positions.add(new RecordRange(start, start + kept.length()));
      }
      before += rows.length();
    }

    Sift request =
        new Sift(
            all.stream().map(Parts.Input::forWorker).toList(),
            Ranges.union(positions.stream()),
            folder.toString(),
            tables(shards),
            scratch.toString());
    return Parts.Input.of(
        new Parts(host, run).call(Sift.COMMAND, request).orElseThrow(this::refusal),
        "the kept rows");
  }

  /** The attachments that have one row for each of the shards' rows. */
  private List<String> tables(List<VerifiedOutput> shards) throws RunnerException {
    Builder builder = builder();
    return shards.stream()
        .flatMap(shard -> shard.delivered().stream())
        .map(RelativePath::text)
        .filter(name -> AttachmentKind.of(name, builder) == AttachmentKind.TABLE)
        .distinct()
        .toList();
  }

  /**
   * The rows as {@code expand} and {@code output} ask for them, by the start of their files' names.
   * They go into {@code scratch}.
   */
  SortedMap<String, List<Parts.Input>> shape(
      List<VerifiedOutput> shards, List<Parts.Input> inputs, Path folder, Path scratch)
      throws RunnerException {
    Shaping shaping = run.plan().destination().shaping();
    if (!shaping.changesRows() || inputs.stream().allMatch(input -> input.rows() == 0)) {
      return new TreeMap<>(Map.of(CollectionResult.UNSPLIT, inputs));
    }
    ShapeRows request =
        new ShapeRows(
            inputs.stream().map(Parts.Input::forWorker).toList(),
            shaping,
            folder.toString(),
            tables(shards),
            scratch.toString());
    SortedMap<String, List<Parts.Input>> splits = new TreeMap<>();
    new Parts(host, run)
        .call(ShapeRows.COMMAND, request)
        .orElseThrow(this::refusal)
        .splits()
        .forEach((name, file) ->
            splits.put(name, List.of(new Parts.Input(Path.of(file.path()), name, file.rows()))));
    return splits;
  }

  /** Rows keep the seed's columns, so they may name images that an earlier stage has made. */
  private void inheritImages(List<VerifiedOutput> shards, Path folder)
      throws IOException, RunnerException {
    Optional<Path> dataset =
        EarlierRun.allOf(host, run.plan()).reversed().stream()
            .findFirst()
            .map(EarlierRun::dataset)
            .filter(each -> Reads.isDirectory(each.resolve(DatasetFiles.IMAGES)));
    if (dataset.isPresent()) {
      for (Path image : Folders.walk(dataset.get().resolve(DatasetFiles.IMAGES))) {
        Reads.patiently(() ->
            Files.copy(
                image,
                folder.resolve(dataset.get().relativize(image)),
                StandardCopyOption.REPLACE_EXISTING));
      }
      pruneImages(Parts.Input.of(shards), folder);
    }
  }

  private void pruneImages(List<Parts.Input> rows, Path folder) throws RunnerException {
    List<String> files = rows.stream().map(input -> input.file().toString()).toList();
    new Parts(host, run)
        .call(PruneImages.COMMAND, new PruneImages(files, folder.toString()))
        .orElseThrow(this::refusal);
  }

  private Builder builder() throws RunnerException {
    return PlannedWork.of(run.plan(), run.builder()).builder();
  }

  /** Empty if no processor is pending. The processed rows go into {@code scratch}. */
  Optional<WrittenRows> process(
      List<VerifiedOutput> shards, List<Parts.Input> inputs, Path folder, Path scratch)
      throws IOException, RunnerException {
    ResolvedPlan plan = run.plan();
    RecipeCode recipe = plan.builder().recipe();
    if (pendingProcessors(shards).isEmpty() && (recipe == null || !recipe.handsOver())) {
      return Optional.empty();
    }
    WorkerMessages messages = new WorkerMessages(PlannedWork.of(plan, run.builder()));
    ProcessRows request =
        new ProcessRows(
            messages.preparation(checkedWheels()),
            messages.builderText(),
            plan.hostedProviders(),
            plan.invocation().effectiveRunConfig(),
            plan.invocation().effectiveInputBindings().managedAssetsPath(),
            SecretPattern.allOf(JobSecrets.scrubber(plan, host.environment())),
            pendingProcessors(shards),
            inputs.stream().map(input -> new AbsolutePath(input.file().toString())).toList(),
            folder.toString(),
            scratch.toString());
    WrittenRows rows =
        new Parts(host, run).call(ProcessRows.COMMAND, request).orElseThrow(this::refusal);
    hideSite(folder);
    return Optional.of(rows);
  }

  /**
   * A hub folder is uploaded whole, and a column may have been dropped because it is private. This
   * comes last, since a processor may read those columns.
   */
  void withholdDropped(List<Parts.Input> rows, Path folder) throws IOException, RunnerException {
    if (run.plan().destination().layout() != Output.Layout.HUB) {
      return;
    }
    Path dropped = requireNonNull(folder.resolve(AttachmentKind.DROPPED).getParent());
    boolean hadDropped = Reads.isDirectory(dropped);
    for (Path file : hadDropped ? Folders.walk(dropped).reversed() : List.<Path>of()) {
      Reads.patiently(() -> Files.deleteIfExists(file));
    }
    if (hadDropped && Reads.isDirectory(folder.resolve(DatasetFiles.IMAGES))) {
      pruneImages(rows, folder);
    }
  }

  private void hideSite(Path folder) throws IOException, RunnerException {
    Optional<SiteFacts> site = SiteFacts.toHide(host, run.plan());
    if (site.isPresent()) {
      TextAttachments.hide(site.get(), folder);
    }
  }

  /** A processor may have read any variable. */
  private RunnerException refusal(Fault fault) {
    Scrubber scrubber = JobSecrets.scrubber(run.plan(), host.environment());
    for (Map.Entry<String, String> variable : host.environment().entrySet()) {
      scrubber = scrubber.knowing(variable.getKey(), variable.getValue());
    }
    return RunnerException.of(Code.MERGE_REFUSED, "{}", scrubber.scrub(fault.text()))
        .help(
            "the shards' rows are safe: `plumb merge RUN --incomplete DEST` writes them as they are");
  }

  /** Also checks all else that the processors' code needs. */
  private List<AbsolutePath> checkedWheels() throws RunnerException {
    run.requireCode();
    RecipeCode recipe = run.plan().builder().recipe();
    PinnedFiles.recipeData(recipe, new ResultCache(host));
    for (VariableName secret : recipe == null ? List.<VariableName>of() : recipe.secrets()) {
      if (host.setting(secret.text()).isEmpty()) {
        throw RunnerException.of(
                Code.SECRET_UNSET, "the recipe needs `{}`, which is not set", secret)
            .help("export it, and merge again");
      }
    }
    return PinnedFiles.intact(run.wheels(), new ResultCache(host));
  }
}
