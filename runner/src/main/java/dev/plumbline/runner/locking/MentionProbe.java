package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.checks.policy.PinChecks;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.resolve.Pinning;
import dev.plumbline.runner.locking.hub.Hub;
import dev.plumbline.runner.project.inputs.ExtraFile;
import dev.plumbline.runner.project.inputs.LocalModel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The facts read from the programs, managed assets and files in arguments that a run names. */
record MentionProbe(
    ProbeContext context,
    Map<String, Pin> pins,
    Map<String, AbsolutePath> programs,
    boolean keepsOldLock,
    Optional<AbsolutePath> recipesPython) {

  /**
   * {@code servers} says where PATH has the servers' programs. A recipe's tools that name {@code
   * python} get {@code recipesPython}, which has their packages.
   */
  static MentionProbe of(
      ProbeContext context,
      Map<String, AbsolutePath> servers,
      Optional<AbsolutePath> recipesPython) {
    List<Mention> mentions = Mentions.of(context.intent());
    // A lock made before these pins existed gets none, because they would change its run's id.
    boolean keepsOldLock =
        !mentions.isEmpty()
            && mentions.stream().noneMatch(Mention.Excluded.class::isInstance)
            && context
                .previous()
                .filter(lock -> lock.pins() != null && lock.extraPins() == null)
                .isPresent();
    MentionProbe seen =
        new MentionProbe(
            context, new TreeMap<>(), new TreeMap<>(servers), keepsOldLock, recipesPython);
    if (keepsOldLock) {
      PinChecks.warnOfOldLock(mentions, context.findings());
    }
    for (Mention mention : mentions) {
      switch (mention) {
        case Mention.OnDisk _, Mention.OnHub _ when keepsOldLock -> {}
        case Mention.OnDisk file -> seen.file(file);
        case Mention.OnHub repository -> seen.repository(repository);
        case Mention.Program program -> seen.program(program);
        case Mention.Asset asset -> seen.asset(asset);
        case Mention.Excluded file -> seen.excluded(file);
      }
    }
    return seen;
  }

  private void file(Mention.OnDisk file) {
    if (!context.canSee(file.path(), "the files in arguments")) {
      return;
    }
    Path path = Path.of(file.key());
    if (file.isInVariable()) {
      variable(file, path);
    } else if (file.use() == Mention.Use.UNKNOWN) {
      unknown(file, path);
    } else if (file.seenAs() == null) {
      unmounted(file, path);
    } else if (Reads.exists(path) || file.isRequired()) {
      context.inspect(
          file.place(),
          () -> file.use() == Mention.Use.MODEL ? pinWeights(path) : pin(path, file.isProgram()));
    } else if (file.isInput() || file.written().startsWith("/")) {
      warn(
          file,
          "there is no `{}` here, so it is not pinned",
          "check the path, unless only the nodes or the image have it");
    }
  }

  /**
   * A lock gets no such pin later, since that would change its run's id. Reuse then goes by the
   * file's time.
   */
  private void variable(Mention.OnDisk file, Path path) {
    boolean mayPin = context.previous().isEmpty() || storedPin(path) != null;
    if (mayPin
        && file.use() != Mention.Use.UNKNOWN
        && file.seenAs() != null
        && !file.mayBeOutput()
        && Reads.isRegularFile(path)) {
      context.inspect(file.place(), () -> pin(path, false));
    }
  }

  private @Nullable Sha256 storedPin(Path path) {
    return context.previous().map(Lock::extraPins).map(all -> all.get(path.toString())).orElse(null)
            instanceof Pin.Content(Sha256 digest)
        ? digest
        : null;
  }

  private void unknown(Mention.OnDisk file, Path path) {
    boolean isData = Reads.isRegularFile(path) || (Reads.isDirectory(path) && file.isExplicit());
    if (!isData
        || file.seenAs() == null
        || file.mayBeOutput()
        || Pinning.isSystemFile(file.key())) {
      return;
    }
    if (file.isExplicit()) {
      warn(
          file,
          "`{}` is not pinned, since the program may write to it",
          "if the rows depend on it, leave it as it is until the run has ended");
    } else {
      warn(
          file,
          "a job runs in another folder, so it will not find `{}` by this name",
          "if this names that file, start it with `./`");
    }
  }

  /**
   * A file that is not on this machine may be in the image, and the image's digest then pins it.
   */
  private void unmounted(Mention.OnDisk file, Path path) {
    if (Reads.exists(path) && !Pinning.isSystemFile(file.key())) {
      Path folder = requireNonNull(Reads.isDirectory(path) ? path : path.getParent());
      context
          .findings()
          .report(
              file.isInput() && file.written().startsWith(".")
                  ? Code.MODEL_MOUNTED
                  : Code.INPUT_UNPINNED,
              file.place(),
              "the server's container cannot see `{}`: no mount contains it",
              path)
          .given(context.intent().profile().at("container_mounts"))
          .help(
              "add `{source: {}, target: {}}` to the profile's `container_mounts`", folder, folder);
    } else if (file.isInput()) {
      warn(
          file,
          "there is no `{}` here, so the server finds it only if its image has it",
          "check the path, and that a mount contains it");
    }
  }

  private void repository(Mention.OnHub repository) {
    Optional<Pin> kept =
        context
            .previous()
            .map(Lock::extraPins)
            .map(all -> all.get(repository.key()))
            .filter(Pin.Commit.class::isInstance);
    kept.or(() ->
            context.inspect(
                repository.place(),
                () -> {
                  context.progress().accept("asking the Hub about " + repository.name());
                  return new Hub(context.host())
                      .commit(
                          new Hub.Repository("model", repository.name()),
                          repository.revision() == null ? "main" : repository.revision().value());
                }))
        .ifPresent(pin -> pins.put(repository.key(), pin));
  }

  private void program(Mention.Program program) {
    if (!program.isServer() && program.key().matches("python3?") && recipesPython.isPresent()) {
      programs.put(program.key(), recipesPython.get());
    } else if (!program.isServer() && context.canSeeCluster("tool servers")) {
      context
          .inspect(program.place(), () -> ServerProbe.find(context, program.key()))
          .ifPresent(path -> programs.put(program.key(), path));
    }
    AbsolutePath path = programs.get(program.key());
    if (path != null) {
      context.inspect(program.place(), () -> pin(Path.of(path.text()), true));
    }
  }

  private void asset(Mention.Asset asset) {
    if (!context.canSee(asset.path(), "managed assets")) {
      return;
    }
    Path path = Path.of(asset.key());
    if (Reads.exists(path)) {
      context.progress().accept("reading " + path);
      context.inspect(asset.place(), () -> pin(path, false));
    } else {
      context
          .findings()
          .report(
              Code.INPUT_MISSING,
              asset.place(),
              "this sampler draws from `{}`, which does not exist",
              path)
          .given(
              context.intent().invocation().at("input_bindings", "managed_assets_path"),
              context.workspacePlace())
          .help(
              "fetch it with `data-designer download personas` and set `managed_assets_path`, or use `person_from_faker`");
    }
  }

  private void excluded(Mention.Excluded file) {
    if (!context.canSee(file.path(), "the files of `keep.not_in`")) {
      return;
    }
    Path path = Path.of(file.key());
    if (Reads.isRegularFile(path)) {
      context.inspect(file.place(), () -> pin(path, false));
    } else {
      context
          .findings()
          .report(Code.INPUT_MISSING, file.place(), "there is no file `{}`", path)
          .help(
              "name one file in each item of `not_in`; a relative path starts at the run file's folder");
    }
  }

  private Path pin(Path path, boolean isProgram) throws RunnerException {
    try {
      String real = Reads.realPath(path).toString();
      if (isProgram && !(Reads.isRegularFile(path) && Reads.isExecutable(path))) {
        throw RunnerException.of(
                Code.PROGRAM_MISSING, "`{}` is not a program that you may run", path)
            .help("make it one with `chmod +x`, or give it to its interpreter as an argument");
      }
      if (!Pinning.isSystemFile(isProgram ? real : path.toString())) {
        pins.put(path.toString(), new Pin.Content(ExtraFile.pin(path, context.cache())));
      }
      return path;
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, path, failure);
    }
  }

  private Path pinWeights(Path path) throws RunnerException {
    pins.put(
        path.toString(),
        new Pin.Content(LocalModel.at(path).pin(storedPin(path), context.cache())));
    return path;
  }

  private void warn(Mention.OnDisk file, String message, String help) {
    context.findings().report(Code.INPUT_UNPINNED, file.place(), message, file.path()).help(help);
  }
}
