package dev.plumbline.cli;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.RunFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.TypeConversionException;

/** The arguments of a command that starts from a run file. They mean the same in all of them. */
final class RunArguments {
  private final Supplier<Path> run;
  private final Supplier<Optional<Path>> lock;
  private final Supplier<Optional<Path>> profileFile;
  private final Supplier<Optional<String>> cluster;
  private final Supplier<List<String>> hostnames;
  private final Supplier<Optional<RunId>> runId;

  RunArguments(Syntax syntax) {
    run = syntax.parameter("RUN", Path::of, "The run file, in YAML or JSON.");
    lock =
        syntax.option(
            "--lock",
            "FILE",
            Path::of,
            "The lock. Default: RUN's name with .lock.json as its ending.");
    profileFile =
        syntax.option(
            "--profile-file",
            "FILE",
            Path::of,
            "The cluster profiles. Default: $DATA_DESIGNER_SLURM_PROFILE_FILE, else"
                + " ~/.data-designer-slurm-profile.yml, else a built-in local profile.");
    cluster =
        syntax.option("--cluster", "NAME", text -> text, "Use this cluster, whatever the host.");
    hostnames =
        syntax.repeatedOption(
            "--hostname", "HOST", "Select the cluster as if on this host. May be repeated.");
    runId =
        syntax.option(
            "--run-id",
            "ID",
            RunArguments::toRunId,
            "Default: the run's name and 12 digits that follow from its content.");
  }

  RunFiles files(Host host) {
    return new RunFiles(host, run.get(), profileFile.get().orElse(null), lock.get().orElse(null));
  }

  Options options() {
    return new Options(cluster.get().orElse(null), hostnames.get(), runId.get().orElse(null));
  }

  private static RunId toRunId(String text) {
    if (!Identifier.FORMAT.accepts(text)) {
      throw new TypeConversionException(
          "an id has up to 128 letters, digits, `.`, `_` and `-`, and starts with a letter or digit");
    }
    return new RunId(text);
  }
}
