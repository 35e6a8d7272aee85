package dev.plumbline.runner.job;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.Author;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.process.Interrupt;
import dev.plumbline.runner.process.Processes;
import dev.plumbline.runner.run.Attempt;
import dev.plumbline.runner.run.Run;
import dev.plumbline.runner.run.Watcher;
import dev.plumbline.runner.session.Runs;
import dev.plumbline.runner.session.Session;
import dev.plumbline.state.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * The entry point of a run's scripts: {@code plumb --inside RUN_DIR DIGEST ROLE...}. People do not
 * call it.
 */
public final class Inside {
  private static final Duration TURN_IN_A_QUEUE = Duration.ofSeconds(5);
  private static final Duration LOCAL_TURN = Duration.ofMillis(500);

  private Inside() {}

  public static void main(String[] words) {
    int exit = 70;
    try {
      exit = run(Host.current(), List.of(words).subList(1, words.length)) ? 0 : 1;
    } catch (Obstacle obstacle) {
      say(obstacle.reason());
      exit = 1;
    } catch (RuntimeException | Error bug) {
      say(
          "this is a bug in Plumbline: "
              + bug.getClass().getName()
              + " at "
              + List.of(bug.getStackTrace()));
    } finally {
      Runtime.getRuntime().halt(exit);
    }
  }

  static void say(String line) {
    System.err.println("plumb: " + line);
  }

  /** A record that only informs people is not worth an attempt's rows. */
  static void ifPossible(Chore chore) {
    try {
      chore.run();
    } catch (Obstacle obstacle) {
      say(obstacle.reason());
    }
  }

  interface Chore {
    void run() throws Obstacle;
  }

  private static boolean run(Host host, List<String> words) throws Obstacle {
    if (words.getFirst().equals(PortHolder.ROLE)) {
      PortHolder.serve(words.subList(1, words.size()));
      return true;
    }
    Run run = Runs.open(host, Path.of(words.getFirst()));
    if (!run.stored().digest().hex().equals(words.get(1))) {
      throw Obstacle.of(
              Code.PLAN_REFERENCE, "the plan is not the one that this job was submitted for")
          .help("restore it");
    }
    List<Long> numbers = words.stream().skip(3).map(Long::valueOf).toList();
    return words.get(2).equals("job")
        ? attempt(host, run, numbers)
        : watch(new Session(host, run, numbers.isEmpty() ? null : numbers.getFirst()));
  }

  private static boolean attempt(Host host, Run run, List<Long> numbers) throws Obstacle {
    Author process = new Processes(host).self(null);
    Author self =
        new Author(Nodes.ownName(host, run.plan()), process.pid(), process.startTicks(), null);
    Optional<Attempt> attempt =
        Attempt.begin(
            run,
            numbers.getFirst().intValue(),
            new Job.ArrayTask(numbers.get(1), numbers.get(2)),
            self,
            InstantSource.system());
    if (attempt.isEmpty()) {
      say("this job's attempt has ended, or is another job's");
      return false;
    }
    try (Interrupt interrupt = new Interrupt()) {
      return new ShardJob(host, attempt.get(), interrupt).run();
    }
  }

  private static boolean watch(Session session) throws Obstacle {
    Watcher watcher = new Watcher(session.reconciler(), session.scheduler(), session.job());
    while (true) {
      try {
        if (watcher.turn()) {
          return true;
        }
      } catch (Obstacle obstacle) {
        if (!obstacle.mayPass() || !session.run().store().exists(new RelativePath(RunFolder.RUN))) {
          watcher.giveUp();
          throw obstacle;
        }
        say(obstacle.reason());
      } catch (RuntimeException bug) {
        watcher.giveUp();
        throw bug;
      }
      Interrupt.sleep(session.job() == null ? LOCAL_TURN : TURN_IN_A_QUEUE);
    }
  }
}
