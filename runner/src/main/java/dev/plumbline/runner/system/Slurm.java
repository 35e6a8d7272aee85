package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Slurm's commands, which are in the folder {@code bin}. */
public record Slurm(Host host, Path bin) {
  private static final Duration DEADLINE = Duration.ofSeconds(30);

  /** These set defaults for the commands, or describe a job that we happen to run inside. */
  private static final Pattern AMBIENT =
      Pattern.compile(
          "(SBATCH|SRUN|SALLOC|SQUEUE|SACCT|SINFO|SCONTROL|SCANCEL|SLURM(?!_CONF|_JWT))_.*");

  /** In the profile's {@code bin_path}, or else on PATH. */
  public static Optional<Slurm> find(Host host, @Nullable AbsolutePath binPath) {
    Optional<Path> srun =
        binPath == null
            ? host.which("srun")
            : Optional.of(Path.of(binPath.text(), "srun")).filter(Files::isExecutable);
    return srun.map(path -> new Slurm(host, requireNonNull(path.getParent())));
  }

  public Program command(String name, String... arguments) {
    return command(DEADLINE, name, arguments);
  }

  public Program command(Duration deadline, String name, String... arguments) {
    Map<String, String> environment = new HashMap<>(host.environment());
    environment.keySet().removeIf(AMBIENT.asMatchPredicate());
    return Program.of(
        new Host(host.workingDirectory(), environment), deadline, bin.resolve(name), arguments);
  }

  /** What a command prints. */
  public String ask(String name, String... arguments) throws RunnerException {
    return command(name, arguments)
        .output(
            Code.UNAVAILABLE,
            "try again when Slurm answers; `plumb check --offline` and `plumb plan --lock` work without it");
  }
}
