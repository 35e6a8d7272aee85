package dev.plumbline.cli;

import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/** The arguments of a command that acts on an existing run. */
final class RunName {
  private final Supplier<Optional<String>> name;
  private final ProfileArguments profile;

  RunName(Syntax syntax) {
    name =
        syntax.optionalParameter(
            "RUN",
            text -> text,
            "A run id or id prefix, a job id, a run's folder, or its run file. Default: the latest run.");
    profile = new ProfileArguments(syntax);
  }

  /** Opens the run and passes it to {@code work}. Reports any {@link RunnerException}. */
  Exit with(Console console, Parallel.Step<RunDisplay, Exit> work) {
    return console.attempt(() -> {
      Path folder = Runs.find(profile.file(console.host()), profile.options(null), name.get());
      return work.apply(display(console, Runs.open(console.host(), folder)));
    });
  }

  RunDisplay display(Console console, Run run) {
    return new RunDisplay(console, run, profile.isAmbient());
  }
}
