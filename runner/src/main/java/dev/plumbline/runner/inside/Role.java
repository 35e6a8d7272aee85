package dev.plumbline.runner.inside;

import dev.plumbline.runner.doctor.NetworkTrial;
import dev.plumbline.runner.node.serving.PortHolder;
import dev.plumbline.runner.project.inputs.SeedPipe;
import dev.plumbline.state.Job;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a process that is started with {@code plumb --inside} is there for. */
sealed interface Role {
  /** Keeps ports free on another node of the job. */
  record HoldPorts(List<String> ports) implements Role {}

  /** Parses a seed for the worker. */
  record ParseSeed() implements Role {}

  /** The far end of {@code doctor}'s network check. */
  record AnswerTrial(String address, int port) implements Role {}

  record TryJob(Path folder) implements Role {}

  record TryWatcher(Path folder) implements Role {}

  record Preview(Path folder) implements Role {}

  record RunShard(Path folder, String digest, int submission, Job.ArrayTask task) implements Role {}

  /** {@code job} is null for a local run. */
  record Watch(Path folder, String digest, @Nullable Long job) implements Role {}

  /**
   * A helper's words start with its role. Those of a script are {@code FOLDER DIGEST ROLE
   * NUMBER...}.
   */
  static Role of(List<String> words) {
    return switch (words.getFirst()) {
      case PortHolder.ROLE -> new HoldPorts(words.subList(1, words.size()));
      case SeedPipe.ROLE -> new ParseSeed();
      case NetworkTrial.ROLE -> new AnswerTrial(words.get(1), Integer.parseInt(words.get(2)));
      default ->
          ofScript(
              Path.of(words.getFirst()),
              words.get(1),
              words.get(2),
              words.stream().skip(3).map(Long::valueOf).toList());
    };
  }

  private static Role ofScript(Path folder, String digest, String role, List<Long> numbers) {
    return switch (role) {
      case "try-job" -> new TryJob(folder);
      case "try-watcher" -> new TryWatcher(folder);
      case "preview" -> new Preview(folder);
      case "job" ->
          new RunShard(
              folder,
              digest,
              numbers.getFirst().intValue(),
              new Job.ArrayTask(numbers.get(1), numbers.get(2)));
      case "watch" -> new Watch(folder, digest, numbers.isEmpty() ? null : numbers.getFirst());
      default -> throw new IllegalArgumentException("there is no role " + role);
    };
  }
}
