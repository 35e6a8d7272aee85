package dev.plumbline.runner.node.serving;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.journal.Failure;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.ChildProcess;
import dev.plumbline.runner.node.Nodes;
import dev.plumbline.runner.system.RunnerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ports that a job has reserved on all its nodes. */
final class HeldPorts implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  private final PortHolder here = new PortHolder();
  private final List<ChildProcess> elsewhere = new ArrayList<>();

  Map<ServerProcess.Address, Integer> hold(Nodes nodes, List<ServerProcess> processes)
      throws AttemptStoppedException, RunnerException {
    Map<Integer, List<ServerProcess.Address>> byNode =
        processes.stream()
            .flatMap(process -> process.addresses().stream())
            .collect(
                Collectors.groupingBy(
                    ServerProcess.Address::node, TreeMap::new, Collectors.toList()));
    Map<Integer, CompletableFuture<List<Integer>>> answers = new HashMap<>();
    for (Map.Entry<Integer, List<ServerProcess.Address>> node : byNode.entrySet()) {
      List<Integer> wanted = node.getValue().stream().map(ServerProcess.Address::port).toList();
      answers.put(
          node.getKey(),
          node.getKey() == 0
              ? CompletableFuture.completedFuture(here.hold(wanted))
              : ask(nodes, node.getKey(), wanted));
    }
    Map<ServerProcess.Address, Integer> ports = new HashMap<>();
    for (Map.Entry<Integer, List<ServerProcess.Address>> node : byNode.entrySet()) {
      List<Integer> found =
          requireNonNull(answers.get(node.getKey()))
              .completeOnTimeout(List.of(), TIMEOUT.toSeconds(), TimeUnit.SECONDS)
              .join();
      String name = nodes.names().get(node.getKey());
      if (found.size() < node.getValue().size()) {
        throw new AttemptStoppedException(
            Failure.of(
                    Failure.Cause.NODE_FAILURE, "the node " + name + " gave the job no free ports")
                .on(name, false));
      }
      IntStream.range(0, found.size())
          .forEach(i -> ports.put(node.getValue().get(i), found.get(i)));
    }
    return ports;
  }

  private CompletableFuture<List<Integer>> ask(Nodes nodes, int node, List<Integer> wanted)
      throws AttemptStoppedException, RunnerException {
    ChildProcess child =
        nodes.startPlumbline(
            node,
            Stream.concat(Stream.of(PortHolder.ROLE), wanted.stream().map(Object::toString))
                .toList());
    elsewhere.add(child);
    return CompletableFuture.supplyAsync(
        () ->
            child
                .process()
                .inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith(PortHolder.ROLE + " "))
                .findFirst()
                .stream()
                .flatMap(line -> Stream.of(line.strip().split(" ", -1)).skip(1))
                .map(Integer::valueOf)
                .toList(),
        Thread::startVirtualThread);
  }

  @Override
  public void close() {
    elsewhere.forEach(ChildProcess::requestStop);
    elsewhere.forEach(ChildProcess::close);
    here.close();
  }
}
