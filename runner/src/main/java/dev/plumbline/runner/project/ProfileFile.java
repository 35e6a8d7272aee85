package dev.plumbline.runner.project;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.Sources;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The file of cluster profiles: the one named on the command line, else the one in the environment
 * variable, else the one in the home folder.
 */
public record ProfileFile(Host host, @Nullable Path named) {
  private static final String VARIABLE = "DATA_DESIGNER_SLURM_PROFILE_FILE";
  private static final String AT_HOME = ".data-designer-slurm-profile.yml";

  /** The file's path, whether or not the file exists. */
  public Optional<Path> place() {
    return chosen().or(() -> host.setting("HOME").map(home -> Path.of(home, AT_HOME)));
  }

  /** Empty if the built-in profile applies. */
  public Optional<Path> path() {
    return chosen().or(() -> place().filter(path -> Reads.exists(path, LinkOption.NOFOLLOW_LINKS)));
  }

  public Result<Optional<Source>> read() {
    if (named == null && host.variable(VARIABLE).filter(String::isBlank).isPresent()) {
      return Result.refused(
          Diagnostic.about(
              "",
              Code.PROFILE_MISSING,
              "`" + VARIABLE + "` is set, but empty",
              "unset it, or set it to the profile file"));
    }
    return path()
        .map(file -> Sources.read(host, file, Limits.FILE).map(Optional::of))
        .orElse(Result.of(Optional.empty()));
  }

  private Optional<Path> chosen() {
    return Optional.ofNullable(named).or(() -> host.setting(VARIABLE).map(Path::of));
  }
}
