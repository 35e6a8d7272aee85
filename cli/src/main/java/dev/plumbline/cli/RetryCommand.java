package dev.plumbline.cli;

import dev.plumbline.reconcile.Standing;
import dev.plumbline.runner.session.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

final class RetryCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Go on with a run that has failed or was cancelled, with a fresh budget of attempts.");
  private final Supplier<Optional<Integer>> shard =
      syntax.option("--shard", "N", Syntax::index, "Only this one, counted from 0.");
  private final BooleanSupplier waits = syntax.flag("--wait", "Wait until the dataset is merged.");
  private final RunName run = new RunName(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.with(
        console,
        follower -> {
          Session session = follower.session();
          if (shard.get().isEmpty()) {
            follower.session().resume();
          } else {
            int index = shard.get().get();
            List<Standing> standings = session.lookAtRecords().standings();
            if (index >= standings.size() || standings.get(index) == Standing.WON) {
              return console.usage(
                  index >= standings.size()
                      ? "the run has no shard " + index
                      : "shard " + index + " has won, and a winner is for good",
                  "`plumb status` names the failed ones");
            }
            session.retry(index);
          }
          return waits.getAsBoolean() ? follower.accompany() : follower.launch();
        });
  }
}
