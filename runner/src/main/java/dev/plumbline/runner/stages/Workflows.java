package dev.plumbline.runner.stages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.locking.StagesLocker;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.runs.PlanInputs;
import dev.plumbline.runner.runs.RunCreator;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.runs.Schedulers;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.Workflow;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds and creates workflows. */
public final class Workflows {
  /**
   * Is written again by each submission, so its time shows which workflow a command means by
   * default.
   */
  private static final RelativePath SUBMITTED = new RelativePath("submitted");

  private Workflows() {}

  public static boolean isWorkflow(Path folder) {
    return Reads.exists(folder.resolve(Workflow.FILE.text()));
  }

  /** Oldest first. */
  public static List<Path> in(Workspace workspace) {
    return Folders.listIfAny(Path.of(workspace.workflows().text())).stream()
        .filter(Workflows::isWorkflow)
        .sorted(Comparator.comparing(Workflows::submitted))
        .toList();
  }

  /**
   * Finds a workflow as {@link Runs#find} finds a run. Empty if the name means a run, or nothing.
   */
  public static Optional<Path> find(
      ProfileFile profile, Options options, Optional<String> name, @Nullable Workspace known)
      throws RunnerException {
    Host host = profile.host();
    Path path = host.resolve(Path.of(name.orElse(""))).normalize();
    if (name.isPresent() && (isWorkflow(path) || Runs.isRun(path))) {
      return Optional.of(path).filter(Workflows::isWorkflow);
    }
    if (name.isPresent() && Reads.isRegularFile(path)) {
      return ofFile(new RunFiles(profile, Path.of(name.get()), null), profile, options);
    }
    Workspace workspace =
        known != null ? known : Runs.workspace(profile, options, host.workingDirectory());
    List<Path> all = in(workspace);
    if (all.isEmpty()) {
      return Optional.empty();
    }
    List<Path> runs = Runs.in(workspace);
    if (name.isEmpty()) {
      return Optional.of(all.getLast())
          .filter(latest -> runs.isEmpty() || isLater(host, latest, runs.getLast()));
    }
    if (Stream.concat(all.stream(), runs.stream())
        .anyMatch(each -> Runs.id(each).equals(name.get()))) {
      return all.stream().filter(each -> Runs.id(each).equals(name.get())).findFirst();
    }
    List<Path> matches = all.stream().filter(each -> Runs.id(each).startsWith(name.get())).toList();
    if (matches.isEmpty()) {
      return Optional.empty();
    }
    // The runs of a workflow's stages are no rivals to it.
    String ownRuns = new WorkflowSession(host, matches.getFirst()).workflow().name() + ".";
    return Optional.of(
        Runs.only(
            name.get(),
            Stream.concat(
                    matches.stream(),
                    runs.stream()
                        .filter(run ->
                            Runs.id(run).startsWith(name.get())
                                && !Runs.id(run).startsWith(ownRuns)))
                .toList()));
  }

  /**
   * Creates the workflow, unless it exists. All that could stop a later stage after a long wait is
   * settled first.
   *
   * @param given null for the id that follows from the content
   */
  public static WorkflowSession open(
      Workflow workflow, List<Compiled> plans, @Nullable RunId given, Supplies supplies)
      throws RunnerException {
    Host host = supplies.host();
    RunCreator last = RunCreator.of(host, plans.getLast());
    Schedulers.of(host, last.stored().plan()).requireAvailable();
    for (Compiled stage : plans) {
      supplies.requireSecrets(stage.plan());
      supplies.download(
          stage.plan(),
          PlanInputs.of(stage.plan(), stage.documents()).builder(),
          /* hasRunBefore= */ false);
    }
    Path folder =
        Path.of(
            last.stored()
                .plan()
                .workspace()
                .workflows()
                .resolve(requireNonNullElse(given, workflow.id()).text())
                .text());
    folder = given == null ? latestOrNext(host, folder, workflow) : folder;
    Records records = new Records(DiskStore.at(folder));
    records.store().makeFolder(new RelativePath(RunFolder.LOGS));
    if (!records.agree(Workflow.FORMAT, Workflow.FILE, workflow).id().equals(workflow.id())) {
      throw RunnerException.of(
              Code.RUN_DIFFERS, "the workflow `{}` exists with other files", Runs.id(folder))
          .help(
              "use another `--run-id`, or go on with the stored files: `plumb retry {}`",
              Runs.id(folder));
    }
    WorkflowSession session = new WorkflowSession(host, folder);
    records
        .store()
        .create(
            new RelativePath(RunFolder.WATCHER_SCRIPT),
            last.scripts()
                .watcherOf(new AbsolutePath(session.folder().toString()), session.digest())
                .getBytes(UTF_8));
    records.store().replace(SUBMITTED, new byte[0]);
    return session;
  }

  static Workspace workspaceOf(Path workflow) {
    return new Workspace(new AbsolutePath(workflow.resolve("../..").normalize().toString()));
  }

  /**
   * Like a run, a workflow gets a numbered copy for {@code --new}, and if something without a pin
   * has changed.
   */
  private static Path latestOrNext(Host host, Path first, Workflow workflow)
      throws RunnerException {
    Path latest = first;
    Path next = first;
    for (int copy = 2; isWorkflow(next); copy++) {
      latest = next;
      next = first.resolveSibling(Runs.id(first) + "-" + copy);
    }
    return !isWorkflow(latest)
            || workflow.request().isCopy()
            || new WorkflowSession(host, latest).isOutdated()
        ? next
        : latest;
  }

  private static Optional<Path> ofFile(RunFiles files, ProfileFile profile, Options options)
      throws RunnerException {
    if (!StagesLocker.hasStages(files)) {
      return Optional.empty();
    }
    Workspace workspace = Runs.workspace(profile, options, Path.of(String.valueOf(files.folder())));
    return Optional.of(
        in(workspace).reversed().stream()
            .filter(each ->
                RunnerException.catching(
                        "", () -> new WorkflowSession(files.host(), each).workflow().name().text())
                    .value()
                    .equals(files.name()))
            .findFirst()
            .orElseThrow(() ->
                RunnerException.of(
                        Code.RUN_UNKNOWN,
                        "`{}` has not been submitted to `{}`",
                        files.run(),
                        workspace.root())
                    .help("start it with `plumb run {}`", files.run())));
  }

  private static boolean isLater(Host host, Path workflow, Path run) {
    return submitted(workflow)
            .isAfter(Reads.modified(run.resolve(RunFolder.RUN)).orElse(Instant.EPOCH))
        || RunnerException.catching(
                "",
                () -> new WorkflowSession(host, workflow).runs().contains(new RunId(Runs.id(run))))
            .value()
            .orElse(false);
  }

  private static Instant submitted(Path workflow) {
    return Reads.modified(workflow.resolve(SUBMITTED.text())).orElse(Instant.EPOCH);
  }
}
