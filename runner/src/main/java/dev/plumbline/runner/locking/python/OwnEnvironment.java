package dev.plumbline.runner.locking.python;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The environment that Plumbline makes in a workspace, once for each list of pinned packages. It is
 * built under a unique name, and is complete when the link to it exists. So two processes that
 * start at once never share a half-built environment.
 */
public record OwnEnvironment(Host host, Path requirements, Path link) {
  private static final Duration DEADLINE = Duration.ofMinutes(30);
  private static final String HELP =
      "check that PyPI can be reached and that `python3` is 3.10 or later; or name a Python that has Data Designer as the profile's `python`";

  public static OwnEnvironment in(Workspace workspace, Host host, ResultCache cache)
      throws RunnerException {
    Path requirements = Worker.folder(host).resolve("requirements.txt");
    String name = "python-" + cache.digest(requirements, Code.UNAVAILABLE).hex().substring(0, 12);
    return new OwnEnvironment(host, requirements, Path.of(workspace.runtime().text(), name));
  }

  public Path python() {
    return link.resolve("bin/python");
  }

  public boolean exists() {
    return Files.exists(python());
  }

  public void create(Consumer<String> progress) throws RunnerException {
    Path folder = link.resolveSibling(link.getFileName() + "." + UUID.randomUUID());
    boolean isKept = false;
    try {
      Files.createDirectories(folder);
      progress.accept("installing Data Designer into " + link + ", once: about 600 MB");
      for (Program step : steps(folder)) {
        step.output(Code.UNAVAILABLE, HELP);
      }
      if (!exists()) {
        Files.deleteIfExists(link); // Its Python has been removed from the system.
        Files.createSymbolicLink(link, requireNonNull(folder.getFileName()));
        isKept = true;
      }
    } catch (FileAlreadyExistsException _) {
      // Another process finished first, and its environment is the same.
    } catch (IOException failure) {
      throw RunnerException.unwritable(folder, failure);
    } finally {
      if (!isKept) {
        Folders.discard(folder);
      }
    }
  }

  private List<Program> steps(Path folder) throws RunnerException {
    Path python = folder.resolve("bin/python");
    Optional<Path> uv = host.which("uv");
    if (uv.isPresent()) {
      Program tool = Program.of(host, DEADLINE, uv.get(), "--quiet");
      return List.of(
          tool.plus(
              List.of("venv", "--no-project", "--seed", "--python", ">=3.10", folder.toString())),
          tool.plus(
              List.of(
                  "pip",
                  "install",
                  "--compile-bytecode",
                  "--python",
                  python.toString(),
                  "-r",
                  requirements.toString())));
    }
    Path base =
        host.which("python3")
            .orElseThrow(() ->
                RunnerException.of(
                        Code.UNAVAILABLE,
                        "Data Designer needs Python, and PATH has neither `python3` nor `uv`")
                    .help("install one of them, or load its module"));
    return List.of(
        Program.of(host, DEADLINE, base, "-m", "venv", folder.toString()),
        Program.of(
            host,
            DEADLINE,
            python,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-input",
            "--disable-pip-version-check",
            "-r",
            requirements.toString()));
  }
}
