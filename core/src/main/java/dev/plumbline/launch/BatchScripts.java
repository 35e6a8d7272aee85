package dev.plumbline.launch;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.platform.Platform;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A run's two scripts. What differs from one submission to the next is on the command line. */
public record BatchScripts(StoredPlan stored) {

  /**
   * Unpacks the bundle once for the whole workspace. If two jobs race, only one rename succeeds.
   */
  private static final String UNPACK =
      """
      set -eu
      bundle={}
      home=${bundle%.tar.gz}
      if [ ! -d "$home" ]; then
        [ "$(sha256sum <"$bundle")" = "{}  -" ] || { echo "plumb: $bundle is lost or damaged" >&2; exit 1; }
        part=$(mktemp -d "$home.XXXXXX")
        tar -xzmf "$bundle" -C "$part"
        chmod -R go+rX "$part"
        mv -T "$part" "$home" 2>/dev/null || rm -rf "$part"
      fi
      """;

  /** Makes one attempt at one shard. Its argument is the number of the submission. */
  public String job() {
    return script(Platform.of(stored.plan()).jobScript(stored.plan()));
  }

  /**
   * Manages the run while no other process does: it retries, submits the next array, and merges.
   */
  public String watcher() {
    return script(Platform.of(stored.plan()).watcherScript(stored.plan()));
  }

  private String script(Platform.Script script) {
    Map<String, @Nullable Object> directives = script.directives();
    StringBuilder text = new StringBuilder("#!/bin/sh\n");
    directives.forEach(
        (option, value) -> text.append(value == null ? "" : Shell.directive(option, value) + "\n"));
    // A requeued job would start again under the same id, in parallel with a retry.
    text.append(directives.isEmpty() ? "" : "#SBATCH --no-requeue\n");
    ArtifactReference bundle = stored.plan().runtimeBundle();
    String[] parts = UNPACK.split("\\{}", -1);
    return text.append(parts[0])
        .append(Shell.word(bundle.path()))
        .append(parts[1])
        .append(bundle.sha256())
        .append(parts[2])
        .append("exec \"$home/plumb\" --inside ")
        .append(Shell.word(stored.folder().root()))
        .append(' ')
        .append(stored.digest())
        .append(' ')
        .append(script.arguments())
        .append('\n')
        .toString();
  }
}
