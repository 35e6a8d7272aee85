package dev.plumbline.launch;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.platform.Platform;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run's two scripts. What differs from one submission to the next is on the command line.
 *
 * @param cpus what a job asks for on each node
 */
public record BatchScripts(StoredPlan stored, int cpus) {
  /**
   * Unpacks the bundle once for the whole workspace. If two jobs race, only one rename succeeds. A
   * scratch file system may delete files that have not been used lately, so files that are missing
   * or have become empty are unpacked again.
   */
  private static final String UNPACK =
      """
      set -eu
      bundle={}
      home=${bundle%.tar.gz}
      missing() { while read -r test file; do [ "$test" "$home/$file" ] || echo "$file"; done <"$1"; }
      if [ ! -s "$home/files" ] || [ -n "$(missing "$home/files")" ]; then
        [ "$(sha256sum <"$bundle")" = "{}  -" ] || { echo "plumb: $bundle is lost or damaged; 'plumb retry' restores it" >&2; exit 1; }
        part=$(mktemp -d "$home.XXXXXX")
        tar -xzmf "$bundle" -C "$part"
        list=$(find "$part" -type f '(' -empty -printf '-e %P\\n' -o -printf '-s %P\\n' ')')
        printf '%s\\n' "$list" '-s files' >"$part/files"
        chmod -R go+rX "$part"
        mv -T "$part" "$home" 2>/dev/null || missing "$part/files" | while read -r file; do
          mkdir -p "$(dirname "$home/$file")" && mv "$part/$file" "$home/$file"
        done
        rm -rf "$part"
      fi
      """;

  /** Makes one attempt at one shard. Its argument is the number of the submission. */
  public String job() {
    return script(jobIn(stored.folder().root()));
  }

  /**
   * Manages the run while no other process does: it retries, submits the next array, and merges.
   */
  public String watcher() {
    return watcherOf(stored.folder().root(), stored.digest());
  }

  /** The same for the run or workflow in this folder, whose plan or record has this digest. */
  public String watcherOf(AbsolutePath folder, Sha256 digest) {
    Platform.Script script = Platform.of(stored.plan()).watcherScript(stored.plan(), folder);
    return script(script.directives(), "", folder, digest, script.arguments());
  }

  /**
   * A script that asks for the same as {@link #job}, runs {@code first}, and then has Plumbline
   * check the site.
   */
  public String jobTrial(String first) {
    return script(jobIn(stored.folder().root()).directives(), first, "try-job");
  }

  /** The same for {@link #watcher}. */
  public String watcherTrial(String first) {
    return script(
        Platform.of(stored.plan())
            .watcherScript(stored.plan(), stored.folder().root())
            .directives(),
        first,
        "try-watcher");
  }

  /**
   * Starts the servers of {@link #job}, and answers the requests for previews in {@code folder}.
   */
  public String preview(AbsolutePath folder) {
    return script(jobIn(folder).directives(), "", folder, stored.digest(), "preview");
  }

  private Platform.Script jobIn(AbsolutePath folder) {
    return Platform.of(stored.plan()).jobScript(stored.plan(), cpus, folder);
  }

  private String script(Platform.Script script) {
    return script(script.directives(), "", script.arguments());
  }

  private String script(Map<String, @Nullable Object> directives, String first, String arguments) {
    return script(directives, first, stored.folder().root(), stored.digest(), arguments);
  }

  private String script(
      Map<String, @Nullable Object> directives,
      String first,
      AbsolutePath folder,
      Sha256 digest,
      String arguments) {
    StringBuilder text = new StringBuilder("#!/bin/sh\n");
    directives.forEach(
        (option, value) -> text.append(value == null ? "" : Shell.directive(option, value) + "\n"));
    // A requeued job would start again under the same id, in parallel with a retry.
    text.append(directives.isEmpty() ? "" : "#SBATCH --no-requeue\n");
    ArtifactReference bundle = stored.plan().runtimeBundle();
    String[] parts = UNPACK.split("\\{}", -1);
    return text.append(first)
        .append(parts[0])
        .append(Shell.word(bundle.path()))
        .append(parts[1])
        .append(bundle.sha256())
        .append(parts[2])
        .append("exec \"$home/plumb\" --inside ")
        .append(Shell.word(folder))
        .append(' ')
        .append(digest)
        .append(' ')
        .append(arguments)
        .append('\n')
        .toString();
  }
}
