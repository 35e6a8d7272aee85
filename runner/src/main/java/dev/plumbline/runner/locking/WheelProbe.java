package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Authored;
import dev.plumbline.config.Binding;
import dev.plumbline.config.Client;
import dev.plumbline.config.Dependencies;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedDependencies;
import dev.plumbline.plan.DependencyLock;
import dev.plumbline.python.Requirement;
import dev.plumbline.runner.locking.python.Pip;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The run's extra packages, and where their wheels are now. */
record WheelProbe(LockedDependencies locked, List<Path> files) {
  /** Wheels stay in {@code scratch} unless a lock is being made. */
  static Optional<WheelProbe> of(
      ProbeContext context, ClientRuntime runtime, Authored.Neighbours neighbours, Path scratch) {
    Located<Dependencies> wanted =
        context.intent().client().part("dependencies", Client::dependencies);
    LocalPath lockFile = wanted.value().lockFile();
    if (!context.findings().isValid(wanted.place())) {
      return Optional.empty();
    }
    return context.inspect(
        wanted.at(lockFile != null ? "lock_file" : "requirements"),
        () -> {
          WheelProbe found =
              lockFile != null
                  ? ofLockFile(context, runtime, lockFile, neighbours)
                  : ofRequirements(context, runtime, wanted.value(), scratch);
          return context.willWriteLock() ? found.stored(context) : found;
        });
  }

  private static WheelProbe ofRequirements(
      ProbeContext context, ClientRuntime runtime, Dependencies wanted, Path scratch)
      throws RunnerException {
    List<Requirement> requirements = requireNonNullElse(wanted.requirements(), List.of());
    if (requirements.isEmpty()) {
      return new WheelProbe(
          new LockedDependencies(Pip.RESOLVER, List.of(), List.of(), null), List.of());
    }
    Optional<WheelProbe> kept =
        context
            .previousInWorkspace()
            .filter(lock -> lock.clientRuntime().equals(runtime))
            .map(Lock::dependencies)
            .filter(
                locked -> locked.lockFile() == null && locked.requirements().equals(requirements))
            .map(locked ->
                new WheelProbe(
                    locked, locked.packages().stream().map(wheel -> home(context, wheel)).toList()))
            .filter(wheels -> wheels.files.stream().allMatch(Reads::exists));
    if (kept.isPresent()) {
      return kept.get();
    }
    List<String> indexes = new ArrayList<>();
    for (Binding.Secret secret : wanted.indexCredentials().values()) {
      indexes.add(
          context
              .host()
              .setting(secret.environment().text())
              .orElseThrow(() ->
                  RunnerException.of(
                          Code.SECRET_UNSET, "the variable `{}` is not set", secret.environment())
                      .help("export it, with the index's URL and credentials")));
    }
    context.progress().accept("finding wheels for " + Words.and(requirements));
    List<LockedDependencies.Wheel> wheels =
        new Pip(context.host(), runtime, indexes).download(requirements, scratch);
    return new WheelProbe(
        new LockedDependencies(Pip.RESOLVER, requirements, wheels, null),
        wheels.stream().map(wheel -> scratch.resolve(wheel.file())).toList());
  }

  private static WheelProbe ofLockFile(
      ProbeContext context, ClientRuntime runtime, LocalPath path, Authored.Neighbours neighbours)
      throws RunnerException {
    String help =
        "use the `dependency-lock.json` of a run with this Python, or give `requirements`";
    byte[] bytes =
        switch (neighbours.open(path)) {
          case Authored.Found found -> found.source().bytes();
          case Authored.Missing missing ->
              throw RunnerException.of(
                      Code.INPUT_MISSING, "`{}` cannot be read: {}", path, missing.reason())
                  .help(help);
        };
    DependencyLock lock =
        Json.bind(DependencyLock.SHAPE, bytes)
            .orElseThrow(() ->
                RunnerException.of(Code.REQUIREMENT_UNMET, "`{}` is not a dependency lock", path)
                    .help(help));
    if (!lock.baseDistributions().equals(runtime.distributions())) {
      throw RunnerException.of(
              Code.REQUIREMENT_UNMET,
              "`{}` was made for a Python with other packages than `{}` has",
              path,
              runtime.pythonExecutable())
          .help(help);
    }
    List<LockedDependencies.Wheel> wheels = new ArrayList<>();
    List<Path> files = new ArrayList<>();
    for (DependencyLock.Overlay overlay : lock.overlayPackages()) {
      ArtifactReference artifact = overlay.artifact();
      wheels.add(
          new LockedDependencies.Wheel(
              overlay.name(), overlay.version(), artifact.path().lastPart(), artifact.sha256()));
      files.add(
          Reads.exists(home(context, wheels.getLast()))
              ? home(context, wheels.getLast())
              : Path.of(artifact.path().text()));
      if (!context.cache().digest(files.getLast(), Code.INPUT_MISSING).equals(artifact.sha256())) {
        throw RunnerException.of(
                Code.REQUIREMENT_UNMET,
                "`{}` is not the wheel that `{}` lists",
                files.getLast(),
                path)
            .help(help);
      }
    }
    return new WheelProbe(
        new LockedDependencies(
            lock.resolverVersion(),
            lock.authoredRequirements(),
            wheels,
            new LockedDependencies.LockFile(path, Sha256.of(bytes))),
        files);
  }

  private WheelProbe stored(ProbeContext context) throws RunnerException {
    List<Path> homes = locked.packages().stream().map(wheel -> home(context, wheel)).toList();
    for (int i = 0; i < homes.size(); i++) {
      if (Reads.isMissing(homes.get(i))) {
        try (Folders.Scratch scratch =
            Folders.Scratch.in(requireNonNull(homes.get(i).getParent()))) {
          AtomicFile.moveIntoPlace(
              Files.copy(files.get(i), scratch.path().resolve("wheel")), homes.get(i));
        } catch (IOException failure) {
          throw RunnerException.unwritable(homes.get(i), failure);
        }
      }
    }
    return new WheelProbe(locked, homes);
  }

  private static Path home(ProbeContext context, LockedDependencies.Wheel wheel) {
    return Path.of(context.profile().workspace().wheel(wheel.sha256(), wheel.file()).text());
  }
}
