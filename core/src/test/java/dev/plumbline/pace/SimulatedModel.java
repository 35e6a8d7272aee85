package dev.plumbline.pace;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Replicas that batch as vLLM does, behind a client that always has more requests. Answers take
 * time to be replaced, and metrics arrive late.
 */
final class SimulatedModel {
  private static final double TICK = 0.1;
  private static final double SLICE = 0.005;
  private static final int PROMPT = 100;

  /**
   * @param step the seconds for a token with nothing else running
   * @param each the seconds that each running request adds to a step
   * @param cache the tokens that a replica's cache holds
   * @param refusesAbove the open requests beyond which the reply is status 429
   */
  record Shape(
      int replicas,
      int slots,
      int tokens,
      double step,
      double each,
      long cache,
      boolean hasMetrics,
      int refusesAbove) {
    static final int NONE = Integer.MAX_VALUE;

    double answerSeconds() {
      return 1.13 * tokens * (step + each * slots);
    }
  }

  /** The figures are of the second half of the time, but for {@code secondsToFill}. */
  record Result(
      double tokensPerSecond, double meanOpen, double refusedShare, double secondsToFill) {}

  private static final class Request {
    double sent;
    int length;
    double made;
    double startStep;

    double endStep() {
      return startStep + length;
    }
  }

  private final Shape shape;
  private final Random chance = new Random(1);
  private final List<Replica> replicas = new ArrayList<>();
  private final Queue<Double> returning = new PriorityQueue<>();
  private Traffic counts = Traffic.NONE;
  private double now;
  private double generated;
  private int open;

  SimulatedModel(Shape shape) {
    this.shape = shape;
    IntStream.range(0, shape.replicas).forEach(_ -> replicas.add(new Replica()));
  }

  Result run(Bounds bounds, double seconds) {
    Pace pace = Pace.start(bounds);
    Deque<ServerLoad> readings = new ArrayDeque<>(List.of(load(), load()));
    Traffic measured = Traffic.NONE;
    double generatedBefore = 0;
    double filled = Double.POSITIVE_INFINITY;
    while (now < seconds) {
      for (int slice = 0; slice < TICK / SLICE; slice++) {
        advance(pace.limit());
      }
      Traffic traffic = counts.plus(new Traffic(open, pace.limit(), 0, 0, 0, 0, 0));
      counts = Traffic.NONE;
      readings.add(load());
      pace = pace.next(traffic, shape.hasMetrics ? readings.remove() : null, TICK);
      filled =
          load().running() >= 0.9 * shape.slots * shape.replicas ? Math.min(filled, now) : filled;
      if (now < seconds / 2) {
        generatedBefore = generated;
      } else {
        measured = measured.plus(traffic);
      }
    }
    return new Result(
        (generated - generatedBefore) / (seconds / 2),
        measured.open() * TICK / (seconds / 2),
        (double) measured.refusals() / (measured.refusals() + measured.answers()),
        filled);
  }

  private ServerLoad load() {
    return ServerLoad.total(
        replicas.stream()
            .map(each ->
                new ServerLoad(
                    each.running.size(),
                    each.waiting.size(),
                    each.cached() / shape.cache,
                    CacheCounts.NONE))
            .toList(),
        new CacheCounts(replicas.stream().mapToLong(each -> each.preemptions).sum(), 0, 0, 0));
  }

  private void advance(int limit) {
    now += SLICE;
    for (; !returning.isEmpty() && returning.element() <= now; returning.remove()) {
      open--;
    }
    for (; open < limit; open++) {
      Replica replica = Collections.min(replicas, Comparator.comparingInt(Replica::open));
      if (replica.open() >= shape.refusesAbove) {
        counts = counts.plus(new Traffic(0, 0, 0, 0, 0, 1, 0));
        returning.add(now + 1);
      } else {
        Request request = new Request();
        request.sent = now;
        request.length = (int) Math.ceil(shape.tokens * Math.exp(0.5 * chance.nextGaussian()));
        replica.waiting.add(request);
      }
    }
    replicas.forEach(Replica::advance);
  }

  private final class Replica {
    final Deque<Request> waiting = new ArrayDeque<>();
    final LinkedHashSet<Request> running = new LinkedHashSet<>();
    final Queue<Request> ends = new PriorityQueue<>(Comparator.comparingDouble(Request::endStep));
    long preemptions;
    double steps;
    double startSteps;
    double prefillSeconds;

    int open() {
      return running.size() + waiting.size();
    }

    double cached() {
      return running.size() * (PROMPT + steps) - startSteps;
    }

    void advance() {
      double prefill = Math.min(prefillSeconds, SLICE);
      prefillSeconds -= prefill;
      double more = (SLICE - prefill) / (shape.step + shape.each * running.size());
      steps += more;
      generated += more * running.size();
      while (!ends.isEmpty() && ends.element().endStep() <= steps) {
        Request done = stop(ends.element());
        counts =
            counts.plus(
                new Traffic(0, 0, 1, done.length, Math.round(1000 * (now - done.sent)), 0, 0));
        returning.add(now + 0.02 * chance.nextDouble());
      }
      while (cached() > shape.cache) {
        waiting.addFirst(stop(running.getLast()));
        preemptions++;
      }
      while (!waiting.isEmpty()
          && running.size() < shape.slots
          && cached() + PROMPT + waiting.element().made + running.size() < shape.cache) {
        Request next = waiting.remove();
        next.startStep = steps - next.made;
        startSteps += next.startStep;
        prefillSeconds += (PROMPT + next.made) * shape.each / 4;
        running.add(next);
        ends.add(next);
      }
    }

    private Request stop(Request request) {
      running.remove(request);
      ends.remove(request);
      startSteps -= request.startStep;
      request.made = steps - request.startStep;
      return request;
    }
  }
}
