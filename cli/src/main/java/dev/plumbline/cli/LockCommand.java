package dev.plumbline.cli;

import dev.plumbline.document.Node;
import dev.plumbline.runner.locking.Locker;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.text.Words;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

final class LockCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Inspect the run's inputs and the cluster, and record them in the lock.",
          "Hub commits and wheels keep their versions from the previous lock.");
  private final BooleanSupplier update =
      syntax.flag("--update", "Take the newest commits and wheels.");
  private final RunArguments arguments = new RunArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    RunFiles files = arguments.files(console.host());
    Purpose purpose = update.getAsBoolean() ? Purpose.UPDATE : Purpose.LOCK;
    return console.finish(
        ProgressLine.showing(
            console, progress -> new Locker(files, arguments.options(), progress).lock(purpose)),
        LockCommand::text,
        locked ->
            Node.Mapping.EMPTY
                .with("lock_file", locked.file().toString())
                .with("created", Node.of(locked.isNew()))
                .with("changes", Node.of(locked.changes(), Node::of)));
  }

  static String text(Locker.Locked locked) {
    String verb =
        locked.isNew()
            ? "wrote {}\n"
            : locked.changes().isEmpty() ? "{} is up to date\n" : "updated {}\n";
    return Words.fill(verb, locked.file())
        + locked.changes().stream()
            .map(change -> "  " + change + "\n")
            .collect(Collectors.joining());
  }
}
