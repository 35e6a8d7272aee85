package dev.plumbline.launch;

import dev.plumbline.plan.ResolvedImage;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.platform.Platform;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An Enroot image that several servers of one node use, and that is unpacked once for all of them.
 * Pyxis deletes only containers without a name, so a step of its own deletes this one.
 */
public record SharedRoot(int node, String name) {
  /**
   * Waits for stdin to close, or for a signal. Meanwhile it deletes what killed jobs have left on
   * this node.
   */
  private static final String CLEANER =
      """
      trap : TERM
      own=$1 place=${1#plumb.*.}
      for root in $(enroot list | grep -F ".${place%.*}." | grep -E '^pyxis_([0-9]+_)?plumb[.][0-9]+[.]'); do
        jobs=${jobs-$(squeue --me --all --noheader --format=%A)} || break
        job=${root#*plumb.}
        echo "$jobs" | grep -qx "${job%%.*}" || enroot remove --force "$root"
      done
      read -r _
      for root in $(enroot list | grep -F "_$own"); do enroot remove --force "$root"; done
      """;

  /**
   * Empty if the server has no Enroot image to share. Pyxis then unpacks and deletes the image by
   * itself.
   */
  public static Optional<SharedRoot> of(
      ResolvedPlan plan, ServerProcess process, Placement placement) {
    ResolvedImage image = process.deployment().image();
    if (image == null || !Containers.usesPyxis(plan)) {
      return Optional.empty();
    }
    long users =
        ServerProcess.allOf(plan).stream()
            .filter(other ->
                other.node() == process.node()
                    && other.deployment().image() != null
                    && other.deployment().image().locked().equals(image.locked()))
            .count();
    // The node is part of the name, since Enroot's folder may be on a shared disk.
    String name =
        String.join(
            ".",
            "plumb",
            placement.job(),
            placement.hosts().get(process.node()),
            image.locked().sha256().hex().substring(0, 12));
    return users > 1 ? Optional.of(new SharedRoot(process.node(), name)) : Optional.empty();
  }

  /**
   * The step that deletes it. It gets the variables that Pyxis gives Enroot, so that it looks in
   * the same folder.
   */
  public List<String> cleaner(ResolvedPlan plan, Placement placement, Surroundings surroundings) {
    List<String> step =
        Platform.of(plan)
            .step(plan, "clean-up", placement.hosts().get(node), false, surroundings.forEnroot());
    return Stream.concat(step.stream(), Stream.of("/bin/sh", "-c", CLEANER, "clean-up", name))
        .toList();
  }
}
