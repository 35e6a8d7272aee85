package dev.plumbline.pace;

import static dev.plumbline.pace.SimulatedModel.Shape.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.pace.SimulatedModel.Result;
import dev.plumbline.pace.SimulatedModel.Shape;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class PaceTest {
  private static final int SHAPES = 25;

  @Test
  void fillsAnyServersWithinSecondsAndKeepsTheirQueuesShort() {
    for (int seed = 0; seed < SHAPES; seed++) {
      Shape shape = shape(seed, true);
      int slots = shape.slots() * shape.replicas();
      Result auto = auto(shape, 10);
      assertThat(auto.tokensPerSecond() / best(shape, slots, 10))
          .as("%s", shape)
          .isGreaterThan(0.97);
      assertThat(auto.secondsToFill()).as("%s", shape).isLessThan(2.5);
      assertThat(auto.meanOpen()).as("%s", shape).isLessThan(1.35 * slots + 5 * shape.replicas());
    }
  }

  @Test
  void findsTheLimitWithoutMetrics() {
    for (int seed = 0; seed < SHAPES / 2; seed++) {
      Shape shape = shape(seed, false);
      int slots = shape.slots() * shape.replicas();
      Result auto = auto(shape, 300);
      assertThat(auto.tokensPerSecond() / best(shape, slots, 10))
          .as("%s", shape)
          .isGreaterThan(0.95);
      assertThat(auto.meanOpen()).as("%s", shape).isLessThan(4.0 * slots + 16 * shape.replicas());
    }
  }

  @Test
  void staysWithinASmallCache() {
    for (int seed = 0; seed < 8; seed++) {
      int tokens = 200 + 150 * seed;
      Shape shape = new Shape(1 + seed % 2, 1024, tokens, 0.01, 0.00005, 150L * tokens, true, NONE);
      Result auto = auto(shape, 6);
      assertThat(auto.tokensPerSecond() / best(shape, 150 * shape.replicas(), 6))
          .as("%s", shape)
          .isGreaterThan(0.97);
      assertThat(auto.meanOpen()).as("%s", shape).isLessThan(200.0 * shape.replicas());
    }
  }

  @Test
  void staysNearAProvidersLimit() {
    for (int allowed : List.of(2, 5, 30, 200, 700)) {
      for (boolean isAuto : List.of(true, false)) {
        Shape shape = new Shape(1, NONE, 100, 0.02, 0, NONE, false, allowed);
        Result auto = new SimulatedModel(shape).run(new Bounds("a", isAuto, 1024, 0, 0), 300);
        assertThat(auto.tokensPerSecond() / (allowed / 0.02)).as("%s", shape).isGreaterThan(0.93);
        // The limit keeps trying one request more, which weighs most where few are allowed.
        assertThat(auto.refusedShare()).as("%s", shape).isLessThan(0.07 + 0.7 / allowed);
      }
    }
  }

  @Test
  void numberThatIsSetIsKeptWhateverTheServersReport() {
    Pace pace = Pace.start(new Bounds("a", false, 300, 1, 128));
    for (long waiting : List.of(0L, 250L, 0L)) {
      pace =
          pace.next(
              new Traffic(300, 300, 300, 9000, 9000, 0, 100),
              new ServerLoad(50, waiting, 1, new CacheCounts(waiting, 0, 0, 0)),
              1);
      assertThat(pace.limit()).isEqualTo(300);
    }
  }

  @Test
  void limitDoesNotGrowWhileTheWorkersCannotUseIt() {
    Pace pace = Pace.start(new Bounds("a", true, 4096, 1, 128));
    for (int tick = 0; tick < 1000; tick++) {
      pace =
          pace.next(
              new Traffic(40, 0, 20, 2000, 4000, 0, 0),
              new ServerLoad(40, 0, 0.1, CacheCounts.NONE),
              0.1);
    }
    assertThat(pace.limit()).isBetween(40, 120);
  }

  private static Shape shape(int seed, boolean hasMetrics) {
    Random chance = new Random(seed * 7919L);
    int slots = (int) (4 * Math.pow(256, chance.nextDouble()));
    double step = 0.005 + 0.03 * chance.nextDouble();
    return new Shape(
        1 + chance.nextInt(8),
        slots,
        (int) (5 * Math.pow(100, chance.nextDouble())),
        step,
        3 * step / slots * chance.nextDouble(),
        NONE,
        hasMetrics,
        NONE);
  }

  private static Result auto(Shape shape, int rounds) {
    int replicas = shape.replicas();
    return new SimulatedModel(shape)
        .run(new Bounds("a", true, 4096 * replicas, replicas, 128), seconds(shape, rounds));
  }

  /** The best of a sweep around {@code middle}. */
  private static double best(Shape shape, int middle, int rounds) {
    return DoubleStream.of(0.8, 1, 1.25, 2)
        .map(factor ->
            new SimulatedModel(shape)
                .run(
                    new Bounds("a", false, (int) (factor * middle), shape.replicas(), 0),
                    seconds(shape, rounds))
                .tokensPerSecond())
        .max()
        .orElseThrow();
  }

  private static double seconds(Shape shape, int rounds) {
    return Math.max(20, rounds * shape.answerSeconds());
  }

  @Test
  void requestsThatWaitInFrontOfTheEngineDoNotRaiseTheLimit() {
    Pace pace = Pace.start(new Bounds("a", true, 4096, 1, 128));
    for (int tick = 0; tick < 3000; tick++) {
      pace =
          pace.next(
              new Traffic(pace.limit(), 9, 5, 500, 500L * pace.limit(), 0, 0),
              new ServerLoad(100, tick % 5 == 0 ? 2 : 0, 0.1, CacheCounts.NONE),
              0.1);
    }
    assertThat(pace.limit()).isBetween(100, 300);
  }

  @Test
  void refusalsThatDoNotDependOnTheLoadLeaveTheLimitHigh() {
    for (double share : List.of(0.02, 0.05, 0.1, 0.2)) {
      Random chance = new Random(1);
      Pace pace = Pace.start(new Bounds("a", false, 256, 0, 0));
      for (int reply = 0; reply < 100_000; reply++) {
        int refusals = chance.nextDouble() < share ? 1 : 0;
        pace = pace.next(new Traffic(pace.limit(), 9, 1 - refusals, 0, 0, refusals, 0), null, 0.1);
        assertThat(pace.limit()).as("%s refused", share).isGreaterThan(100);
      }
    }
  }

  @Test
  void quotaThatRunsOutCostsOneCut() {
    Pace pace = Pace.start(new Bounds("a", false, 256, 0, 0));
    for (int round = 0; round < 30; round++) {
      pace = pace.next(new Traffic(pace.limit(), 9, 0, 0, 0, pace.limit(), 0), null, 2);
    }
    assertThat(pace.limit()).isEqualTo(128);
  }

  @Test
  void leavesRoomInAFullCacheOnlyForLongPrefixesThatTheServersFind() {
    assertThat(limitWithFullCache(2000, 2000)).as("long prefixes that are found").isEqualTo(90);
    assertThat(limitWithFullCache(20, 20)).as("short prefixes").isEqualTo(125);
    assertThat(limitWithFullCache(2000, 0)).as("prefixes that are never found").isEqualTo(125);
  }

  /** After ten rounds of answers of 100 tokens, from a server whose cache holds 100 requests. */
  private static int limitWithFullCache(long repeated, long cached) {
    Pace pace = Pace.start(new Bounds("a", true, 4096, 1, 128));
    for (long answers = 0; answers < 1100; answers += 2) {
      int running = Math.min(100, pace.limit());
      CacheCounts counts = new CacheCounts(0, 3000 * answers, cached * answers, repeated * answers);
      pace =
          pace.next(
              new Traffic(pace.limit(), 9, 2, 200, 10_000, 0, 0),
              new ServerLoad(running, pace.limit() - running, running / 100.0, counts),
              0.1);
    }
    return pace.limit();
  }

  @Test
  void jobsThatShareAServerKeepOneShortQueueTogether() {
    List<Pace> jobs = Collections.nCopies(8, Pace.start(new Bounds("a", true, 4096, 1, 128)));
    int open = 0;
    for (int tick = 0; tick < 600; tick++) {
      open = jobs.stream().mapToInt(Pace::limit).sum();
      ServerLoad server =
          new ServerLoad(Math.min(256, open), Math.max(0, open - 256), 0.1, CacheCounts.NONE);
      jobs =
          jobs.stream()
              .map(job ->
                  job.next(
                      new Traffic(job.limit(), 9, 1, 100, 3000, 0, 0),
                      server.shareOf(job.limit()),
                      0.1))
              .toList();
    }
    assertThat(open).isBetween(256, 384);
  }
}
