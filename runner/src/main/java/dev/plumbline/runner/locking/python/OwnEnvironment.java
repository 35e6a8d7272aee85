package dev.plumbline.runner.locking.python;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The environment that Plumbline makes in a workspace, once for each list of pinned packages. It is
 * built under a unique name, and is complete when the link to it exists. So two processes that
 * start at once never share a half-built environment.
 */
public record OwnEnvironment(Host host, Path requirements, Path link) {
  private static final Duration DEADLINE = Duration.ofMinutes(30);
  private static final String FILE_LIST = "files";
  private static final String HELP =
      "check that PyPI can be reached and that `python3` is 3.10 or later; or name a Python that has Data Designer as the profile's `python`";

  /**
   * An environment has tens of thousands of files, so a command that locks and then submits looks
   * for them only once.
   */
  private static final Set<Path> FOUND_WHOLE = ConcurrentHashMap.newKeySet();

  public static OwnEnvironment in(Workspace workspace, Host host, ResultCache cache)
      throws RunnerException {
    Path requirements = PythonWorker.folder(host).resolve("requirements.txt");
    String name = "python-" + cache.digest(requirements, Code.UNAVAILABLE).hex().substring(0, 12);
    return new OwnEnvironment(host, requirements, Path.of(workspace.runtime().text(), name));
  }

  /**
   * Installs the workspace's environment again if {@code python} belongs to it, and it has lost
   * files.
   */
  public static void repair(
      AbsolutePath python, Workspace workspace, Host host, Consumer<String> progress)
      throws RunnerException {
    if (python.isBelow(workspace.runtime())) {
      OwnEnvironment own = in(workspace, host, new ResultCache(host));
      if (own.python().toString().equals(python.text())) {
        own.provide(progress);
      }
    }
  }

  /** Installs the environment unless it is whole. */
  public void provide(Consumer<String> progress) throws RunnerException {
    if (!exists() || (!FOUND_WHOLE.contains(link) && isDamaged())) {
      create(progress);
    }
    FOUND_WHOLE.add(link);
  }

  public Path python() {
    return link.resolve("bin/python");
  }

  public boolean exists() {
    return Reads.exists(python());
  }

  /**
   * Whether a file is gone, as happens on a scratch disk that deletes what has not been used
   * lately.
   */
  private boolean isDamaged() {
    try (Stream<String> files = Files.lines(link.resolve(FILE_LIST))) {
      return files.toList().parallelStream().anyMatch(file -> !Reads.exists(link.resolve(file)));
    } catch (IOException | UncheckedIOException _) {
      return false; // There is no environment, or one that was made without a list.
    }
  }

  /**
   * Installs the environment. A damaged one is replaced, and its folder stays for the jobs that
   * still use it.
   */
  private void create(Consumer<String> progress) throws RunnerException {
    Path folder = link.resolveSibling(link.getFileName() + "." + UUID.randomUUID());
    boolean isKept = false;
    try {
      Files.createDirectories(folder);
      progress.accept("installing Data Designer into " + link + ", once: about 600 MB");
      for (Program step : steps(folder)) {
        step.output(Code.UNAVAILABLE, HELP);
      }
      Files.write(
          folder.resolve(FILE_LIST),
          Folders.walk(folder).stream()
              .filter(file -> !file.toString().contains("__pycache__") && Reads.isRegularFile(file))
              .map(file -> folder.relativize(file).toString())
              .toList());
      if (!exists() || isDamaged()) {
        Files.deleteIfExists(link);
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
