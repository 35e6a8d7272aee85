package dev.plumbline.cli.render;

import dev.plumbline.config.Binding;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.document.Node;
import dev.plumbline.launch.BatchScripts;
import dev.plumbline.launch.HubInput;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.launch.Shell;
import dev.plumbline.launch.Surroundings;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Words;
import java.util.List;

/** What submitting a plan would run. */
public final class DryRun {
  private DryRun() {}

  public static String text(BatchScripts scripts) {
    StoredPlan stored = scripts.stored();
    StringBuilder text = new StringBuilder(PlanSummary.text(stored.plan(), stored.digest()));
    text.append("\n== ")
        .append(RunFolder.JOB_SCRIPT)
        .append(": one for each attempt\n")
        .append(scripts.job());
    text.append("\n== ")
        .append(RunFolder.WATCHER_SCRIPT)
        .append(": retries and merges\n")
        .append(scripts.watcher());
    List<HubInput> downloads = HubInput.allOf(stored.plan());
    if (!downloads.isEmpty()) {
      text.append("\n== downloaded first into your Hub cache, which is /HUB_CACHE below\n");
      downloads.forEach(
          input -> text.append(Words.fill("{} at {}\n", input.name(), input.commit())));
    }
    for (ServerCommand command : commands(stored.plan())) {
      ServerProcess process = command.process();
      text.append(
          Words.fill(
              "\n== {}: `{}` on node {}, {}, after at most {}\n",
              process.name(),
              process.deployment().authored().modelAlias(),
              process.node(),
              process.gpus() == 0
                  ? "no GPU"
                  : "GPUs " + process.firstGpu() + "-" + (process.firstGpu() + process.gpus() - 1),
              Words.duration(process.delaySeconds())));
      command
          .environment()
          .forEach((name, binding) ->
              text.append("export ")
                  .append(name)
                  .append('=')
                  .append(shellValue(binding))
                  .append('\n'));
      text.append(command.step().isEmpty() ? "" : Shell.line(command.step()) + " \\\n  ")
          .append(Shell.line(command.server()))
          .append('\n');
    }
    return text.toString();
  }

  public static Node json(BatchScripts scripts) {
    StoredPlan stored = scripts.stored();
    return Node.Mapping.EMPTY
        .with("run_id", stored.plan().runId().text())
        .with("run_dir", stored.folder().root().text())
        .with("state", "dry_run")
        .with("plan_sha256", stored.digest().hex())
        .with("batch_script", scripts.job())
        .with("watcher_script", scripts.watcher())
        .with(
            "servers",
            Node.of(
                commands(stored.plan()),
                command ->
                    Node.Mapping.EMPTY
                        .with("name", command.process().name())
                        .with("step", Node.of(command.step(), Node::of))
                        .with("command", Node.of(command.server(), Node::of))
                        .with("first_gpu", Node.of(command.process().firstGpu()))
                        .with("gpus", Node.of(command.process().gpus()))
                        .with(
                            "environment",
                            Shapes.map(Format.STRING, Binding.SHAPE)
                                .write(command.environment()))));
  }

  /** The commands for shard 0's first attempt. Other attempts differ in their random seeds. */
  private static List<ServerCommand> commands(ResolvedPlan plan) {
    Placement placement = Placement.example(plan);
    return ServerProcess.allOf(plan).stream()
        .map(process ->
            ServerCommand.of(
                plan,
                process,
                placement,
                Surroundings.example(plan, process.deployment()),
                new RandomSeeds(plan, 0, 1)))
        .toList();
  }

  private static String shellValue(Binding binding) {
    return switch (binding) {
      case Binding.Literal(String value) -> Shell.word(value);
      case Binding.Secret(VariableName name) -> "\"$" + name + "\"";
    };
  }
}
