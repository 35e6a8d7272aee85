package dev.plumbline.cli;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.runner.locking.LockFile;
import dev.plumbline.runner.locking.Locker;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.locking.StagesLocker;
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
    if (!StagesLocker.hasStages(files)) {
      Result<Locker.Locked> single =
          ProgressLine.showing(
              console, progress -> new Locker(files, arguments.options(), progress).lock(purpose));
      if (!StagesLocker.isRevealedBy(single.diagnostics())) {
        return show(single.map(Locker.Locked::written), console);
      }
    }
    return show(
        ProgressLine.showing(
                console,
                progress -> new StagesLocker(files, arguments.options(), progress).lock(purpose))
            .map(locked -> requireNonNull(locked.written())),
        console);
  }

  /** For a command that updates the lock on its way. */
  static void note(LockFile.Written lock, Console console) {
    if (!console.json() && (lock.isNew() || !lock.changes().isEmpty())) {
      console.write(text(lock));
    }
  }

  private static Exit show(Result<LockFile.Written> result, Console console) {
    return console.finish(
        result,
        LockCommand::text,
        lock ->
            Node.Mapping.EMPTY
                .with("lock_file", lock.file().toString())
                .with("created", Node.of(lock.isNew()))
                .with("changes", Node.of(lock.changes(), Node::of)));
  }

  private static String text(LockFile.Written lock) {
    String verb =
        lock.isNew()
            ? "wrote {}\n"
            : lock.changes().isEmpty() ? "{} is up to date\n" : "updated {}\n";
    return Words.fill(verb, lock.file())
        + lock.changes().stream().map(change -> "  " + change + "\n").collect(Collectors.joining());
  }
}
