package dev.plumbline.launch;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.servers.ServerKind;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The shell that runs a server on its own GPUs, with its own compile cache, until stdin closes.
 * Closing stdin reaches every node without the Slurm controller, and happens automatically if the
 * job is killed. A signal to {@code srun} would kill the server without a clean shutdown. A line on
 * stdin says that the server is ready, so that its cache is worth saving.
 *
 * <p>A compile cache contains its own absolute path. So a server takes the first free one of some
 * fixed folders on its node, and each of those folders has its own archive. Some vLLM releases list
 * their variables, the key among them, in {@code cache_key_factors.json}, which is therefore left
 * out.
 *
 * @param archives the path of those archives, without their number
 * @param cacheVariables the variables that are set to folders in the cache
 */
public record Supervisor(
    ServerProcess process, AbsolutePath archives, List<String> cacheVariables) {
  /** The first line of a server's log, unless its step never started. */
  public static final String STARTED = "plumb: starting";

  private static final String SCRIPT =
      """
      echo "plumb: starting $0"
      first=$1 count=$2 archives=$3 variables=$4
      shift 4
      if [ "$count" -gt 0 ]; then
        all=${CUDA_VISIBLE_DEVICES:-$(seq -s, 0 $((first + count - 1)))}
        own=$(echo "$all," | cut -d, -f$((first + 1))-$((first + count)))
        export CUDA_VISIBLE_DEVICES="$own" APPTAINERENV_CUDA_VISIBLE_DEVICES="$own"
      fi
      slot=0
      until scratch=/tmp/plumb.${archives##*/}.$slot; mkdir -m 700 "$scratch" 2>/dev/null; do
        [ $((slot += 1)) -lt 1000 ] || { echo "plumb: no folder can be made in /tmp"; exit 1; }
      done
      export PLUMB_SCRATCH="$scratch"
      cache=$scratch/cache archive=$archives.$slot.tar
      mkdir "$cache"
      if [ -O "$archive" ]; then
        tar -xof "$archive" -C "$cache" && echo "plumb: restored the compile cache" || { rm -rf "$archive" "$cache"; mkdir "$cache"; }
      fi
      for name in $variables; do export "$name=$cache/$name" "APPTAINERENV_$name=$cache/$name"; mkdir -p "$cache/$name"; done
      """
          + VllmKey.WRITE
          + VllmKey.ENABLE
          + """

          save() {
            : >"$scratch/ready"
            [ ! -e "$archive" ] && [ -n "$(find "$cache" -type f)" ] && part=$(mktemp "$archive.XXXXXX") || return
            tar -cf "$part" --exclude=cache_key_factors.json -C "$cache" . && mv "$part" "$archive" || rm "$part"
          }
          trap : TERM
          exec 3<&0
          "$@" 3<&- </dev/null &
          server=$!
          { while read -r _ <&3; do save; done; : >"$scratch/stop"; kill $server; sleep 10; kill -9 $server; } >/dev/null 2>&1 &
          while wait $server; status=$?; kill -0 $server 2>/dev/null; do :; done
          kill -TERM -$$ 2>/dev/null
          for stray in $(grep -lsE "^[0-9]+ \\(.*\\) . [0-9]+ $$ " /proc/[0-9]*/stat | cut -d/ -f3); do
            [ "$stray" = $$ ] || kill -9 "$stray" 2>/dev/null
          done
          if [ -e "$scratch/stop" ]; then status=0; elif [ ! -e "$scratch/ready" ] && [ $status -le 128 ]; then rm -f "$archive"; fi
          rm -rf "$scratch"
          exit $status
          """;

  /**
   * A container's home folder is lost with it, or is the user's own on a shared disk. Neither suits
   * these caches.
   */
  private static final List<String> IN_CONTAINER =
      List.of(
          "CUDA_CACHE_PATH",
          "FLASHINFER_WORKSPACE_BASE",
          "TORCHINDUCTOR_CACHE_DIR",
          "TRITON_CACHE_DIR");

  /** Runs share an archive if their deployments, servers and GPUs are the same. */
  static Supervisor of(ResolvedPlan plan, ServerProcess process) {
    ResolvedDeployment deployment = process.deployment();
    Node pins = Pin.BY_INPUT.write(plan.extraInputs().pins());
    Node key =
        Node.Mapping.EMPTY
            .with("deployment", Deployment.SHAPE.write(deployment.authored()))
            .with(
                "image",
                deployment.image() == null ? "" : deployment.image().locked().sha256().hex())
            .with("pins", pins)
            .with(
                "model",
                String.valueOf(requireNonNullElse(plan.pins(), Map.of()).get(deployment.pinKey())))
            .with("profile", plan.selectedProfile().profileSha256().hex())
            .with("gpus", Node.of(process.gpus()))
            .with("rank", Node.of(process.rank()));
    return new Supervisor(
        process,
        plan.workspace()
            .serverCaches()
            .resolve(Sha256.of(Canonical.COMPACT, key).hex().substring(0, 16)),
        Stream.concat(
                ServerKind.all().flatMap(kind -> kind.cacheVariables().stream()),
                deployment.image() == null ? Stream.empty() : IN_CONTAINER.stream())
            .filter(name -> !process.server().environment().containsKey(name))
            .toList());
  }

  /** The folder of the archives, which must exist before a container can mount it. */
  public AbsolutePath folder() {
    return archives.parent().orElseThrow();
  }

  /** The server's command follows these words. */
  List<String> words() {
    return List.of(
        "/bin/sh",
        "-c",
        SCRIPT,
        process.name(),
        Integer.toString(process.firstGpu()),
        Integer.toString(process.gpus()),
        archives.text(),
        String.join(" ", cacheVariables));
  }
}
