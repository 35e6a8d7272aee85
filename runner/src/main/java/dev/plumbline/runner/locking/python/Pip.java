package dev.plumbline.runner.locking.python;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.LockedDependencies;
import dev.plumbline.python.Requirement;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Finds the wheels that a run needs in addition to its Python's installed packages, which stay
 * unchanged.
 */
public record Pip(Host host, ClientRuntime runtime, List<String> extraIndexes) {
  public static final Identifier RESOLVER = new Identifier("pip-wheel-1");

  private static final Duration DEADLINE = Duration.ofMinutes(15);

  /** Downloads the wheels into {@code folder}, and returns them sorted by name. */
  public List<LockedDependencies.Wheel> download(List<Requirement> requirements, Path folder)
      throws RunnerException {
    Path installed = folder.resolve("installed.txt");
    try {
      Files.write(
          installed,
          runtime.distributions().stream()
              .map(each -> each.name() + "===" + each.version())
              .toList());
    } catch (IOException failure) {
      throw RunnerException.unwritable(installed, failure);
    }
    String report =
        pip(
            List.of("install", "--dry-run", "--report", "-", "--constraint", installed.toString()),
            requirements.stream().map(Requirement::text).toList());
    List<LockedDependencies.Wheel> wheels = new ArrayList<>();
    for (Node item :
        Json.items(
            Json.parse(report.getBytes(UTF_8)).map(all -> all.get("install")).orElse(null))) {
      wheels.add(fetch(item, requirements, folder));
    }
    return wheels.stream().sorted(Comparator.comparing(LockedDependencies.Wheel::name)).toList();
  }

  private LockedDependencies.Wheel fetch(Node item, List<Requirement> requirements, Path folder)
      throws RunnerException {
    Node metadata = requireNonNull(item.get("metadata"));
    String version = requireNonNull(metadata.string("version"));
    String name = new Requirement(requireNonNull(metadata.string("name"))).packageName();
    String wanted =
        requirements.stream()
            .filter(each -> each.packageName().equals(name) && each.wheelDigest().isPresent())
            .map(Requirement::text)
            .findFirst()
            .orElse(name + "===" + version);
    Path own = folder.resolve(name);
    pip(List.of("download", "--no-deps", "--dest", own.toString()), List.of(wanted));
    try {
      Path file = Folders.list(own).getFirst();
      Path moved = Files.move(file, folder.resolve(file.getFileName()));
      return new LockedDependencies.Wheel(
          name,
          version,
          String.valueOf(moved.getFileName()),
          ResultCache.hash(moved, Code.REQUIREMENT_UNMET));
    } catch (IOException failure) {
      throw RunnerException.unwritable(own, failure);
    }
  }

  private String pip(List<String> command, List<String> requirements) throws RunnerException {
    Program pip =
        Program.of(host, DEADLINE, Path.of(runtime.pythonExecutable().text()), "-m", "pip")
            .plus(command)
            .plus(
                List.of(
                    "--quiet",
                    "--no-input",
                    "--disable-pip-version-check",
                    "--only-binary",
                    ":all:",
                    "--"))
            .plus(requirements)
            .with(
                "PIP_BREAK_SYSTEM_PACKAGES",
                "1"); // Nothing is installed, but Debian's pip would refuse even to resolve
    // packages. An address with a password goes in the environment, where other
    // users cannot read it.
    Program.Outcome outcome =
        (extraIndexes.isEmpty()
                ? pip
                : pip.with("PIP_EXTRA_INDEX_URL", String.join(" ", extraIndexes)))
            .run();
    if (outcome.succeeded()) {
      return outcome.out();
    }
    if (outcome.err().contains("No module named pip")) {
      throw RunnerException.of(
              Code.CLIENT_PYTHON,
              "`{}` has no pip to find the requirements with",
              runtime.pythonExecutable())
          .help("install `pip` into it");
    }
    if (outcome.err().contains("Retrying (")) {
      throw RunnerException.of(Code.UNAVAILABLE, "pip cannot reach its package index")
          .help("check the network and pip's settings, or use a `lock_file`");
    }
    String cause =
        outcome
            .err()
            .lines()
            .filter(line -> line.startsWith("ERROR: "))
            .findFirst()
            .orElseGet(outcome::lastErrorLine);
    throw RunnerException.of(
            Code.REQUIREMENT_UNMET,
            "pip cannot meet the requirements: {}",
            cause.replaceFirst("^ERROR: ", "").replaceAll("//[^/ ]*@", "//"))
        .help(
            "check the names and versions; each needs a wheel, and none may replace a package of the client's Python");
  }
}
