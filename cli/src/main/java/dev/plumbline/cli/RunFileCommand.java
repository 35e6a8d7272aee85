package dev.plumbline.cli;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.RunFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** A command that starts from a run file. These options mean the same in all of them. */
abstract class RunFileCommand extends Subcommand {
  @Parameters(paramLabel = "RUN", description = "The run file, in YAML or JSON.")
  Path run = Path.of("");

  @Option(
      names = "--lock",
      paramLabel = "FILE",
      order = 1,
      description = "The lock. Default: RUN's name with .lock.json as its ending.")
  @Nullable Path lock;

  @Option(
      names = "--profile-file",
      paramLabel = "FILE",
      order = 2,
      description =
          "The cluster profiles. Default: $DATA_DESIGNER_SLURM_PROFILE_FILE, else ~/.data-designer-slurm-profile.yml, else a built-in local profile.")
  @Nullable Path profileFile;

  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      order = 3,
      description = "Use this cluster, whatever the host.")
  @Nullable String cluster;

  @Option(
      names = "--hostname",
      paramLabel = "HOST",
      order = 4,
      description = "Select the cluster as if on this host. May be repeated.")
  List<String> hostnames = new ArrayList<>();

  @Option(
      names = "--run-id",
      paramLabel = "ID",
      order = 5,
      converter = RunIdConverter.class,
      description = "Default: the run's name and 12 digits that follow from its content.")
  @Nullable RunId runId;

  /** The lock that is named, or else the usual one if it exists. */
  Optional<Path> lockFile(RunFile file, Host host) {
    return Optional.ofNullable(lock)
        .or(() -> Optional.of(file.usualLock()).filter(path -> Files.exists(host.resolve(path))));
  }

  Result<Compiled> compile(RunFile file, Path lockFile) {
    Options options = new Options(cluster, hostnames, runId);
    return file.authored(profileFile)
        .and(
            file.read(lockFile),
            (authored, locked) -> PlanCompiler.compile(authored, locked, options))
        .then(compiled -> compiled);
  }

  static final class RunIdConverter implements ITypeConverter<RunId> {
    @Override
    public RunId convert(String text) {
      if (!Identifier.FORMAT.accepts(text)) {
        throw new TypeConversionException(
            "an id has up to 128 letters, digits, `.`, `_` and `-`, and starts with a letter or digit");
      }
      return new RunId(text);
    }
  }
}
