package dev.plumbline.cli;

import dev.plumbline.reconcile.ShardState;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

final class RetryCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Continue a run that has failed or was cancelled, with a fresh budget of attempts.");
  private final Supplier<Optional<Integer>> shard =
      syntax.option("--shard", "N", Syntax::index, "Retry only this shard, counted from 0.");
  private final BooleanSupplier waits = syntax.flag("--wait", "Wait until the dataset is merged.");
  private final BooleanSupplier downloads = RunArguments.downloads(syntax);
  private final RunName run = new RunName(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.toContinue(
        console,
        display -> {
          if (shard.get().isPresent()) {
            int index = shard.get().get();
            List<ShardState> shardStates = display.current().session().readRecords().shardStates();
            if (index >= shardStates.size() || shardStates.get(index).hasRows()) {
              return console.usage(
                  index >= shardStates.size()
                      ? "the run has no shard " + index
                      : "shard " + index + " already has a winner, which cannot be replaced",
                  "`plumb status` lists the failed shards");
            }
          }
          display.resume(shard.get(), downloads.getAsBoolean());
          return waits.getAsBoolean() ? display.waitAndShow() : display.launch();
        });
  }
}
