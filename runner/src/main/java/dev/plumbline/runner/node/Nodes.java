package dev.plumbline.runner.node;

import dev.plumbline.journal.Failure;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.platform.Platform;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The nodes of this job. This one comes first, since the client runs here. */
public record Nodes(Host host, ResolvedPlan plan, Allocation allocation, List<String> names) {
  public static Nodes of(Host host, ResolvedPlan plan, Allocation allocation)
      throws AttemptStoppedException {
    List<String> names = askScheduler(allocation::nodes);
    if (names.size() < plan.nodeCount()) {
      throw new AttemptStoppedException(
          Failure.Cause.SETUP,
          "the job has {}, and the plan needs {}",
          Words.count(names.size(), "node"),
          plan.nodeCount());
    }
    return new Nodes(host, plan, allocation, names);
  }

  /**
   * The IP address of each node. A node's own name often resolves to a loopback address, so this
   * node's address is that of its route to the next.
   */
  public List<String> addresses() throws AttemptStoppedException {
    List<String> named = askScheduler(() -> allocation.addresses(names));
    if (named.size() == 1) {
      return named;
    }
    try (DatagramSocket route = new DatagramSocket()) {
      List<String> addresses = new ArrayList<>();
      for (String name : named.subList(1, named.size())) {
        addresses.add(InetAddress.getByName(name).getHostAddress());
      }
      route.connect(
          InetAddress.getByName(addresses.getFirst()),
          ServerProcess.FIRST_INTERNAL_PORT); // Nothing is sent.
      addresses.addFirst(route.getLocalAddress().getHostAddress());
      return addresses;
    } catch (IOException | UncheckedIOException failure) {
      throw new AttemptStoppedException(
          Failure.Cause.SETUP,
          "the job's other nodes cannot be found from {}: {}",
          names.getFirst(),
          String.valueOf(failure.getMessage()));
    }
  }

  /** Starts this installation on another node, with these arguments. */
  public ChildProcess startPlumbline(int node, List<String> arguments)
      throws AttemptStoppedException, RunnerException {
    List<String> words =
        new ArrayList<>(
            Platform.of(plan).step(plan, arguments.getFirst(), names.get(node), false, List.of()));
    words.addAll(List.of(host.installation().resolve("plumb").toString(), "--inside"));
    words.addAll(arguments);
    return ChildProcess.start(command(words, host).redirectError(ProcessBuilder.Redirect.INHERIT));
  }

  public ProcessBuilder command(List<String> words, Host environment)
      throws AttemptStoppedException {
    return new Program(environment, askScheduler(() -> allocation.command(words)), Duration.ZERO)
        .builder();
  }

  /**
   * A scheduler that does not answer now may answer for the next attempt, so that failure can be
   * retried.
   */
  private static <T> T askScheduler(RunnerException.Work<T> question)
      throws AttemptStoppedException {
    try {
      return question.run();
    } catch (RunnerException exception) {
      throw new AttemptStoppedException(
          exception.isTemporary() ? Failure.Cause.KILLED : Failure.Cause.SETUP,
          "{}",
          exception.reason());
    }
  }
}
