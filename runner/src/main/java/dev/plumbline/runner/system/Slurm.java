package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Slurm's commands, which are in the folder {@code bin}. */
public record Slurm(Host host, Path bin) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /**
   * Variables that set defaults for Slurm's commands, or describe a job that this process happens
   * to run in.
   */
  private static final Pattern REMOVED_VARIABLES =
      Pattern.compile(
          "(SBATCH|SRUN|SALLOC|SQUEUE|SACCT|SINFO|SCONTROL|SCANCEL|SLURM(?!_CONF|_JWT))_.*");

  /** Finds Slurm in the profile's {@code bin_path}, or on PATH if that is not set. */
  public static Optional<Slurm> find(Host host, @Nullable AbsolutePath binPath) {
    Optional<Path> srun =
        binPath == null
            ? host.which("srun")
            : Optional.of(Path.of(binPath.text(), "srun")).filter(Reads::isExecutable);
    return srun.map(path -> new Slurm(host, requireNonNull(path.getParent())));
  }

  public Program command(String name, String... arguments) {
    return command(TIMEOUT, name, arguments);
  }

  public Program command(Duration deadline, String name, String... arguments) {
    Map<String, String> environment = new HashMap<>(host.environment());
    environment.keySet().removeIf(REMOVED_VARIABLES.asMatchPredicate());
    return Program.of(
        new Host(host.workingDirectory(), environment), deadline, bin.resolve(name), arguments);
  }

  /** Pyxis, which runs Enroot's images, adds its options to {@code srun}. */
  public boolean hasPyxis() throws RunnerException {
    return command("srun", "--help").run().out().contains("--container-image");
  }

  /** What a command prints. */
  public String ask(String name, String... arguments) throws RunnerException {
    return command(name, arguments)
        .output(
            Code.UNAVAILABLE,
            "try again when Slurm answers; `plumb check --offline` and `plumb plan --lock` work without it");
  }
}
