package dev.plumbline.compiler;

import dev.plumbline.contracts.RunId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the command line adds to the files.
 *
 * @param cluster the profile to use, whatever the host
 * @param hostnames select the profile; if there are none, the lock's host names are used
 * @param runId null to derive it from the plan's content
 * @param keptSizes by alias, the sizes that a run which exists has for {@code tensor_parallel:
 *     throughput}
 * @param stage null for a run file without stages
 */
public record Options(
    @Nullable String cluster,
    List<String> hostnames,
    @Nullable RunId runId,
    Use use,
    Map<String, Integer> keptSizes,
    @Nullable Stage stage) {
  public static final Options NONE = new Options(null, List.of(), null);

  /** What the plan is for. A plan that is not run as it is need not pass every check. */
  public enum Use {
    RUN,
    /** To choose rows of an earlier run, which decide which deployments are started. */
    CHOOSE_REUSE,
    /** To find or compare runs that exist. An error that could be allowed is only a warning. */
    COMPARE
  }

  public Options {
    hostnames = List.copyOf(hostnames);
    keptSizes = Map.copyOf(keptSizes);
  }

  public Options(@Nullable String cluster, List<String> hostnames, @Nullable RunId runId) {
    this(cluster, hostnames, runId, Use.RUN, Map.of(), null);
  }

  public Options to(Use other) {
    return new Options(cluster, hostnames, runId, other, keptSizes, stage);
  }

  public Options withHostnames(List<String> names) {
    return new Options(cluster, names, runId, use, keptSizes, stage);
  }

  public Options withRunId(RunId id) {
    return new Options(cluster, hostnames, id, use, keptSizes, stage);
  }

  public Options keeping(Map<String, Integer> sizes) {
    return new Options(cluster, hostnames, runId, use, sizes, stage);
  }

  /** A stage's run always has the id that follows from its content. */
  public Options forStage(Stage chosen) {
    return new Options(cluster, hostnames, null, use, keptSizes, chosen);
  }
}
