package dev.plumbline.cli;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.launch.Shell;
import dev.plumbline.runner.locking.ProfileSurvey;
import dev.plumbline.runner.locking.images.Images;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.ResultCache;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The arguments that select a cluster. They mean the same in every command. */
final class ProfileArguments {
  private final Supplier<Optional<Path>> file;
  private final Supplier<Optional<String>> cluster;
  private final Supplier<List<String>> hostnames;

  ProfileArguments(Syntax syntax) {
    file =
        syntax.option(
            "--profile-file",
            "FILE",
            Path::of,
            "The cluster profiles. Default: $DATA_DESIGNER_SLURM_PROFILE_FILE, else ~/.data-designer-slurm-profile.yml, else a built-in local profile.");
    cluster =
        syntax.option(
            "--cluster", "NAME", text -> text, "Use this cluster, regardless of the hostname.");
    hostnames =
        syntax.repeatedOption(
            "--hostname", "HOST", "Select the cluster as if on this host. May be repeated.");
  }

  ProfileFile file(Host host) {
    return new ProfileFile(host, file.get().orElse(null));
  }

  /** Whether a later command finds the same profile without any profile options. */
  boolean isAmbient() {
    return file.get().isEmpty() && cluster.get().isEmpty() && hostnames.get().isEmpty();
  }

  /** The profile options as the user typed them, for use in a suggested command. */
  String words() {
    return file.get().map(path -> " --profile-file " + Shell.word(path)).orElse("")
        + cluster.get().map(name -> " --cluster " + Shell.word(name)).orElse("")
        + hostnames.get().stream()
            .map(name -> " --hostname " + Shell.word(name))
            .collect(Collectors.joining());
  }

  Options options(@Nullable RunId runId) {
    return new Options(cluster.get().orElse(null), hostnames.get(), runId);
  }

  Result<Images> images(Host host) {
    return ProfileSurvey.select(file(host), options(null))
        .map(profile -> new Images(host, profile, new ResultCache(host)));
  }
}
