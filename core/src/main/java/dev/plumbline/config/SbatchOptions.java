package dev.plumbline.config;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Characters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The form of a site's own options for {@code sbatch}. */
final class SbatchOptions {
  /** The options that a key sets, each with that key. */
  private static final Map<String, String> WITH_KEY =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("account", "account"),
              Map.entry("comment", "submission.comment"),
              Map.entry("constraint", "constraint"),
              Map.entry("gpus", "gpus_per_node"),
              Map.entry("gpus-per-node", "gpus_per_node"),
              Map.entry("gres", "extra_gres"),
              Map.entry("job-name", "submission.job_name"),
              Map.entry("mem", "memory"),
              Map.entry("mem-per-cpu", "memory"),
              Map.entry("mem-per-gpu", "mem_per_gpu"),
              Map.entry("nodes", "resources.nodes"),
              Map.entry("partition", "partition"),
              Map.entry("qos", "qos"),
              Map.entry("reservation", "reservation"),
              Map.entry("time", "time_limit")));

  /**
   * These would change the job's shape, or break the way in which jobs are submitted and followed.
   */
  private static final List<String> RESERVED =
      List.of(
          """
          array chdir clusters cpus-per-gpu dependency error export export-file get-user-env gid gpus-per-socket gpus-per-task
          help hold ignore-pbs input no-kill no-requeue nodefile ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node
          ntasks-per-socket open-mode output parsable quiet requeue signal test-only time-min tres-per-task uid usage version
          wait wrap\
          """
              .split("\\s+"));

  static final Shape<List<String>> SHAPE =
      Shapes.list(
          Format.of(
                  "one long option of `sbatch` that Plumbline does not set, as `--name` or `--name=value`",
                  "--wckey=synthetic")
              .matching("--[a-z][a-z0-9_-]*(=[^" + Characters.CONTROL + "]+)?")
              .upTo(1024)
              .where(option -> reserved(option).isEmpty())
              .advising(SbatchOptions::advise));

  private SbatchOptions() {}

  /** {@code sbatch} also accepts the start of an option's name. */
  private static Optional<String> reserved(String option) {
    String name = option.replaceFirst("^-+", "").split("[= ]", 2)[0];
    return Stream.concat(WITH_KEY.keySet().stream(), RESERVED.stream())
        .filter(each -> each.startsWith(name))
        .findFirst();
  }

  private static Optional<String> advise(String option) {
    return reserved(option)
        .filter(_ -> option.startsWith("--"))
        .map(name ->
            WITH_KEY.containsKey(name)
                ? "remove it, and set `" + WITH_KEY.get(name) + "` instead"
                : "remove it: `--" + name + "` would interfere with how Plumbline runs its jobs");
  }
}
