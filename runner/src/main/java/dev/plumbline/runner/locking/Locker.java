package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.runner.project.EarlierReleases;
import dev.plumbline.runner.project.KeptSizes;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks a run against this machine, and keeps its lock. */
public record Locker(RunFiles files, Options options, Consumer<String> progress) {
  /** A lock that is on disk, and the plan that it gives. */
  public record Locked(Compiled compiled, LockFile.Written written) {}

  public Checked check() {
    Result<Survey> survey = survey(Purpose.CHECK, files.authored());
    Checked found =
        survey
            .value()
            .map(Survey::checked)
            .orElseGet(() -> new Checked(survey.diagnostics(), List.of()));
    return new Checked(
        judged(
            found.diagnostics(),
            () ->
                files.hasLock()
                    ? files.compile(options.to(Options.Use.COMPARE)).value()
                    : Optional.empty()),
        found.skipped());
  }

  /** The lock is written atomically, and only if the run compiles with it. */
  public Result<Locked> lock(Purpose purpose) {
    Result<Authored> authored = files.authored();
    return survey(purpose, authored)
        .then(survey ->
            compile(authored.orElseThrow(), survey)
                .then(plan ->
                    RunnerException.catching(
                        "",
                        () -> {
                          keepDocuments(plan);
                          return new Locked(
                              plan,
                              new LockFile(files)
                                  .write(Lock.SHAPE.write(survey.lock().orElseThrow())));
                        })));
  }

  /** The plan that the survey's lock gives, with the findings of both. */
  Result<Compiled> compile(Authored authored, Survey survey) {
    if (survey.lock().isEmpty()) {
      return Result.refused(judged(survey.checked().diagnostics(), Optional::empty));
    }
    Result<Compiled> compiled =
        new RunFiles.Contents(authored, source(Lock.SHAPE.write(survey.lock().get())))
            .compile(options.to(Options.Use.COMPARE), null);
    // The compiler repeats most of the survey's warnings.
    List<Diagnostic> all =
        Stream.concat(
                survey.checked().diagnostics().stream(),
                compiled.diagnostics().stream().filter(Diagnostic::isError))
            .toList();
    return Result.unlessErrors(judged(all, compiled::value), compiled::orElseThrow);
  }

  /**
   * The errors that the survey has tolerated stay warnings only for a run of an earlier release.
   */
  private static List<Diagnostic> judged(List<Diagnostic> found, Supplier<Optional<Compiled>> run) {
    List<Diagnostic> strict = found.stream().map(Diagnostic::strict).toList();
    return strict.equals(found)
            || run.get().map(Compiled::plan).filter(EarlierReleases::haveStarted).isPresent()
        ? found
        : strict;
  }

  private Result<Survey> survey(Purpose purpose, Result<Authored> authored) {
    return authored.and(
        previous(purpose),
        (run, locks) -> survey(purpose, run, Optional.ofNullable(locks.get("")), Link.NONE));
  }

  Result<Map<String, Lock>> previous(Purpose purpose) {
    return purpose == Purpose.UPDATE ? Result.of(Map.of()) : new LockFile(files).read();
  }

  Survey survey(Purpose purpose, Authored run, Optional<Lock> previous, Link link) {
    return Survey.of(files, run, withKeptSizes(run, previous), purpose, previous, link, progress);
  }

  /** A run that exists is checked at its own sizes. */
  private Options withKeptSizes(Authored run, Optional<Lock> previous) {
    Options here = files.host().completing(options);
    return previous
        .map(lock -> source(Lock.SHAPE.write(lock)))
        .map(lock -> KeptSizes.apply(new RunFiles.Contents(run, lock), here, null))
        .orElse(here);
  }

  private Source source(Node lock) {
    return new Source(files.lock().toString(), Canonical.PRETTY.bytes(lock));
  }

  /**
   * A saved plan refers to these documents by digest, and must be submittable without its run file.
   */
  void keepDocuments(Compiled compiled) throws RunnerException {
    if (compiled.plan().pins() == null) {
      return;
    }
    List<byte[]> documents =
        new ArrayList<>(
            compiled.documents().values().stream().map(Canonical.PRETTY::bytes).toList());
    LocalPath lockFile = compiled.plan().client().authored().dependencies().lockFile();
    if (lockFile != null && files.neighbour(lockFile) instanceof Authored.Found found) {
      documents.add(found.source().bytes());
    }
    RecipeCode recipe = compiled.plan().builder().recipe();
    for (RecipeCode.Module module :
        recipe == null ? List.<RecipeCode.Module>of() : recipe.modules().values()) {
      documents.add(RecipeProbe.source(files.host(), module.path()).bytes());
    }
    for (byte[] bytes : documents) {
      Path file = Path.of(compiled.plan().workspace().document(Sha256.of(bytes)).text());
      try {
        if (!Reads.exists(file) || !Arrays.equals(Reads.allBytes(file), bytes)) {
          Folders.make(requireNonNull(file.getParent()));
          AtomicFile.replace(file, bytes);
        }
      } catch (IOException failure) {
        throw RunnerException.unwritable(file, failure);
      }
    }
  }
}
