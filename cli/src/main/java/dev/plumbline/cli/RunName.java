package dev.plumbline.cli;

import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/** The arguments of a command that acts on an existing run. */
final class RunName {
  private final Supplier<Optional<String>> name;
  private final Supplier<Optional<String>> stage;
  private final ProfileArguments profile;

  RunName(Syntax syntax) {
    name =
        syntax.optionalParameter(
            "RUN",
            text -> text,
            "A run id or id prefix, a job id, a run's folder, or its run file. Default: the latest run.");
    stage = stage(syntax);
    profile = new ProfileArguments(syntax);
  }

  /**
   * Opens the run, or the current stage of a workflow, and passes it to {@code work}. Reports any
   * {@link RunnerException}.
   */
  Exit with(Console console, Parallel.Step<RunDisplay, Exit> work) {
    return withWhole(console, whole -> work.apply(whole.current()));
  }

  /** The same, with all the stages of a workflow, unless {@code --stage} is given. */
  Exit withWhole(Console console, Parallel.Step<Display, Exit> work) {
    return open(console, false, work);
  }

  /**
   * For a command that lets a run go on. The later stages then follow, even with {@code --stage}.
   */
  Exit toContinue(Console console, Parallel.Step<Display, Exit> work) {
    return open(console, true, work);
  }

  private Exit open(Console console, boolean continues, Parallel.Step<Display, Exit> work) {
    return console.attempt(() -> {
      Host host = console.host();
      Optional<Path> workflow =
          Workflows.find(profile.file(host), profile.options(null), name.get(), null);
      if (workflow.isPresent()) {
        StagesDisplay whole =
            new StagesDisplay(
                console, new WorkflowSession(host, workflow.get()), profile.isAmbient());
        return work.apply(
            stage.get().isEmpty() || (continues && whole.isAt(stage.get().get()))
                ? whole
                : whole.stage(stage.get().get()));
      }
      if (stage.get().isPresent()) {
        return console.usage("this run has no stages", "leave out `--stage`");
      }
      return work.apply(
          display(
              console,
              Runs.open(host, Runs.find(profile.file(host), profile.options(null), name.get()))));
    });
  }

  static Supplier<Optional<String>> stage(Syntax syntax) {
    return syntax.option("--stage", "NAME", text -> text, "Take only this stage's run.");
  }

  RunDisplay display(Console console, Run run) {
    return new RunDisplay(console, run, profile.isAmbient());
  }
}
