package dev.plumbline.runner.simulation;

import dev.plumbline.runner.system.RunnerException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Chance, time and processes. Each process is a thread, but only one runs at a time, and the seed
 * alone decides which. A process can lose its turn, or be killed, wherever it touches the world.
 */
final class World implements InstantSource {
  final Random chance;
  final List<Program> processes = new ArrayList<>();
  final @Nullable Safeguard removed;
  int faultsLeft;
  long seconds;
  long writes;

  /** The process that makes the write of this number is killed. */
  long fatalWrite;

  private final Semaphore ourTurn = new Semaphore(0);
  private final double interleaving;
  private Program current;
  private Throwable bug;
  private int pids;
  private final Random readChance;
  private int readFaultsLeft;

  /** Unwinds a process that has been killed. */
  static final class Killed extends Error {
    private static final long serialVersionUID = 1;

    Killed() {
      super(null, null, false, false);
    }
  }

  interface Body {
    void run(Program self) throws RunnerException;
  }

  final class Program {
    final long pid = ++pids;
    private final Semaphore turn = new Semaphore(0);
    long wakesAt;
    boolean isKilled;
    boolean hasEnded;
    boolean hasFinished;
  }

  World(long seed, @Nullable Safeguard removed, boolean isCalm) {
    this.chance = new Random(new SplittableRandom(seed).nextLong());
    this.removed = removed;
    this.readChance = new Random(~new SplittableRandom(seed).nextLong());
    this.readFaultsLeft = isCalm || seed % 2 == 0 ? 0 : 4;
    this.faultsLeft = isCalm ? 0 : chance.nextInt(12);
    this.interleaving = isCalm ? 0 : chance.nextDouble(0.02, 0.3);
  }

  @Override
  public Instant instant() {
    // Each machine's clock is a little off.
    return Instant.ofEpochSecond(1_800_000_000 + seconds + (current == null ? 0 : current.pid % 5));
  }

  boolean fault(double probability) {
    boolean strikes = faultsLeft > 0 && chance.nextDouble() < probability;
    faultsLeft -= strikes ? 1 : 0;
    return strikes;
  }

  /** It has a generator of its own, so that the other faults of a seed stay where they are. */
  boolean readFails() {
    boolean fails = current != null && readFaultsLeft > 0 && readChance.nextDouble() < 0.01;
    readFaultsLeft -= fails ? 1 : 0;
    return fails;
  }

  <T> T anyOf(List<T> items) {
    return items.get(chance.nextInt(items.size()));
  }

  Program start(Body body, Consumer<Program> afterwards) {
    Program process = new Program();
    processes.add(process);
    Thread.startVirtualThread(() -> {
      process.turn.acquireUninterruptibly();
      try {
        pause(0);
        body.run(process);
        process.hasFinished = true;
      } catch (Killed | RunnerException _) {
        // It has died, or given up.
      } catch (Throwable other) {
        bug = other;
      }
      process.hasEnded = true;
      processes.remove(process);
      afterwards.accept(process);
      ourTurn.release();
    });
    return process;
  }

  void resume(Program process) {
    current = process;
    process.turn.release();
    ourTurn.acquireUninterruptibly();
    current = null;
    if (bug != null) {
      Throwable found = bug;
      bug = null;
      throw new AssertionError(found.toString(), found);
    }
  }

  /** Called wherever a process touches the world. */
  void step(boolean isWrite) {
    if (current != null && isWrite && (++writes == fatalWrite || fault(0.015))) {
      throw new Killed();
    }
    if (current != null && chance.nextDouble() < (isWrite ? interleaving : interleaving / 4)) {
      pause(fault(0.03) ? 200 : 0);
    }
  }

  void pause(long howLong) {
    Program self = current;
    if (!self.isKilled) {
      self.wakesAt = seconds + howLong;
      ourTurn.release();
      self.turn.acquireUninterruptibly();
    }
    if (self.isKilled) {
      throw new Killed();
    }
  }

  /** Runs checks, which take no turn and meet no fault. */
  void unobserved(Runnable check) {
    Program self = current;
    current = null;
    try {
      check.run();
    } finally {
      current = self;
    }
  }

  void killAll() {
    processes.forEach(process -> process.isKilled = true);
    while (!processes.isEmpty()) {
      resume(processes.getFirst());
    }
  }
}
