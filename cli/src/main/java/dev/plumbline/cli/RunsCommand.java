package dev.plumbline.cli;

import dev.plumbline.cli.render.RunList;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.service.Runs;
import dev.plumbline.runner.service.Session;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.List;

final class RunsCommand implements Command {
  private final Syntax syntax =
      new Syntax("List the workspace's runs, oldest first, without asking the scheduler.");
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    Host host = console.host();
    Result<List<RunList.Row>> rows =
        RunnerException.catching(
            "",
            () ->
                Runs.in(
                        Runs.workspace(
                            profile.file(host), profile.options(null), host.workingDirectory()))
                    .stream()
                    .map(folder -> row(host, folder))
                    .toList());
    return console.finish(rows, RunList::text, RunList::json);
  }

  private static RunList.Row row(Host host, Path folder) {
    return new RunList.Row(
        folder,
        RunnerException.catching(
            "", () -> new Session(host, Runs.open(host, folder), null).readRecords()));
  }
}
