package dev.plumbline.cli;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.locking.Locker;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.reuse.Reusing;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.Workflow;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The arguments of a command that starts from a run file. They mean the same in all of them. */
final class RunArguments {
  private final Supplier<Path> run;
  private final Supplier<Optional<Path>> lock;
  private final ProfileArguments profile;
  private final Supplier<Optional<RunId>> runId;
  private Supplier<Optional<String>> reuse = Optional::empty;

  RunArguments(Syntax syntax) {
    run = syntax.parameter("RUN", Path::of, "The run file, in YAML or JSON.");
    lock =
        syntax.option(
            "--lock",
            "FILE",
            Path::of,
            "The lock. Default: RUN's name with the suffix .lock.json.");
    profile = new ProfileArguments(syntax);
    runId =
        syntax.option(
            "--run-id",
            "ID",
            RunArguments::toRunId,
            "Default: the run's name and 12 digits derived from its content.");
  }

  /** Also declares {@code --reuse}. */
  static RunArguments withReuse(Syntax syntax) {
    RunArguments arguments = new RunArguments(syntax);
    arguments.reuse =
        syntax.option(
            "--reuse",
            "RUN",
            text -> text,
            "Copy the values that are still valid from this earlier run: its id, folder or run file. The run file itself means its earlier run that saves most.");
    return arguments;
  }

  /** Acts as if {@code --reuse} named this run. */
  void reuse(RunId earlier) {
    reuse = () -> Optional.of(earlier.text());
  }

  boolean reuses() {
    return reuse.get().isPresent();
  }

  /** Declares {@code --no-download}, for a command that submits jobs. */
  static BooleanSupplier downloads(Syntax syntax) {
    BooleanSupplier skips =
        syntax.flag("--no-download", "Do not download models and seeds from the Hub first.");
    return () -> !skips.getAsBoolean();
  }

  RunFiles files(Host host) {
    return new RunFiles(profile.file(host), run.get(), lock.get().orElse(null));
  }

  Options options() {
    return profile
        .options(runId.get().orElse(null))
        .to(reuses() ? Options.Use.CHOOSE_REUSE : Options.Use.RUN);
  }

  /** With {@code --lock}, reads only the named files. Otherwise updates the lock first. */
  Result<Compiled> compile(RunFiles files, Console console) {
    return compile(files, options(), console);
  }

  Result<Compiled> compile(RunFiles files, Options options, Console console) {
    Result<Compiled> plain = compile(files, options, Purpose.REFRESH, console);
    if (!reuses() || plain.value().isEmpty()) {
      return plain;
    }
    Host host = console.host();
    Result<Compiled> reusing =
        RunnerException.catching(
                "",
                () ->
                    reusedRuns(host, plain.orElseThrow().plan().workspace()).lastEntry().getValue())
            .then(source ->
                files
                    .read()
                    .then(contents ->
                        ProgressLine.showing(
                            console,
                            progress ->
                                new Reusing(host, source, namesItself(files), progress)
                                    .compile(contents, options))));
    // Both have the same warnings.
    return plain.then(_ ->
        Result.unlessErrors(
            reusing.diagnostics().stream().filter(Diagnostic::isError).toList(),
            reusing::orElseThrow));
  }

  /** By stage, the runs that {@code --reuse} names. A run without stages is for the first. */
  Map<String, RunId> reusedStages(RunFiles files, Workflow workflow, Workspace workspace)
      throws RunnerException {
    Map<String, RunId> sources = new TreeMap<>();
    if (reuses() && !namesItself(files)) {
      reusedRuns(files.host(), workspace)
          .forEach((stage, run) ->
              sources.put(
                  stage.isEmpty() ? workflow.stageOf(new RunId(Runs.id(run))) : stage,
                  new RunId(Runs.id(run))));
    }
    return sources;
  }

  /** The runs of a workflow by their stages, or one run under the empty name. */
  private SequencedMap<String, Path> reusedRuns(Host host, Workspace workspace)
      throws RunnerException {
    SequencedMap<String, Path> runs = new LinkedHashMap<>();
    Optional<Path> folder =
        Workflows.find(profile.file(host), profile.options(null), reuse.get(), workspace);
    if (folder.isPresent()) {
      WorkflowSession earlier = new WorkflowSession(host, folder.get());
      earlier
          .runs()
          .forEach(
              run -> runs.put(earlier.workflow().names().get(runs.size()), earlier.folderOf(run)));
    }
    if (runs.isEmpty()) {
      runs.put("", Runs.find(profile.file(host), profile.options(null), reuse.get(), workspace));
    }
    return runs;
  }

  /** Whether {@code --reuse} names the run file, and so no particular run of it. */
  private boolean namesItself(RunFiles files) {
    Host host = files.host();
    return host.resolve(Path.of(reuse.get().orElseThrow()))
        .normalize()
        .equals(host.resolve(files.run()).normalize());
  }

  static Result<Compiled> compile(
      RunFiles files, Options options, Purpose purpose, Console console) {
    if (files.namesLock()) {
      return files.compile(options);
    }
    Result<Locker.Locked> result =
        ProgressLine.showing(
            console, progress -> new Locker(files, options, progress).lock(purpose));
    result.value().ifPresent(locked -> LockCommand.note(locked.written(), console));
    return result.map(Locker.Locked::compiled);
  }

  Workspace workspace(RunFiles files) throws RunnerException {
    return Runs.workspace(
        profile.file(files.host()), options(), Path.of(String.valueOf(files.folder())));
  }

  String profileWords() {
    return profile.words();
  }

  boolean hasAmbientProfile() {
    return profile.isAmbient();
  }

  private static RunId toRunId(String text) {
    return new RunId(Syntax.identifier(text).text());
  }
}
