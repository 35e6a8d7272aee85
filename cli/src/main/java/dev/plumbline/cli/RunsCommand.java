package dev.plumbline.cli;

import dev.plumbline.cli.render.RunList;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.runner.runs.KeptServers;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.time.Instant;

final class RunsCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "List the workspace's runs, oldest first, and the servers that previews have kept.");
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    Host host = console.host();
    return console.attempt(() -> {
      Workspace workspace =
          Runs.workspace(profile.file(host), profile.options(null), host.workingDirectory());
      RunList list =
          new RunList(
              Runs.in(workspace).stream().map(folder -> row(host, folder)).toList(),
              Workflows.in(workspace).stream()
                  .map(folder ->
                      new RunList.Staged(
                          folder,
                          RunnerException.catching(
                              "", () -> new WorkflowSession(host, folder).reconciler().look())))
                  .toList(),
              KeptServers.in(workspace, host),
              Instant.now());
      console.print(list::text, list::json);
      return Exit.HOLDS;
    });
  }

  private static RunList.Row row(Host host, Path folder) {
    return new RunList.Row(
        folder,
        RunnerException.catching(
            "", () -> new RunSession(host, Runs.open(host, folder), null).readRecords()));
  }
}
