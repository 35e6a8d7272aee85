package dev.plumbline.runner.locking;

import dev.plumbline.compiler.Checked;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.Lock;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The state that all probes share during one survey of the environment.
 *
 * @param previous the last lock, if its facts may be reused
 */
record ProbeContext(
    Host host,
    Intent intent,
    Purpose purpose,
    Optional<Lock> previous,
    ResultCache cache,
    Findings findings,
    Set<Checked.Skipped> skipped,
    Consumer<String> progress) {

  /**
   * Runs {@code work} unless {@code place} is marked invalid. An error is reported on the line of
   * {@code place}.
   */
  <T> Optional<T> inspect(Place place, RunnerException.Work<T> work) {
    try {
      return findings.isValid(place) ? Optional.of(work.run()) : Optional.empty();
    } catch (RunnerException exception) {
      exception.reportAt(place, findings);
      return Optional.empty();
    }
  }

  ProbeContext with(Intent other) {
    return new ProbeContext(host, other, purpose, previous, cache, findings, skipped, progress);
  }

  void skip(String check, String reason, Object... arguments) {
    skipped.add(new Checked.Skipped(check, Words.fill(reason, arguments)));
  }

  Profile profile() {
    return intent.profile().value();
  }

  Place workspacePlace() {
    return intent.profile().at("workspace_root");
  }

  /** Whether a lock will be written, so that the files it refers to may be created. */
  boolean willWriteLock() {
    return purpose != Purpose.CHECK && !findings.hasErrors();
  }

  /** The last lock, if the site's facts should be reused from it. */
  Optional<Lock> lockToReuse() {
    return previousInWorkspace()
        .filter(_ -> purpose == Purpose.REFRESH || purpose == Purpose.PREVIEW);
  }

  /** The last lock, unless it was made for another workspace. */
  Optional<Lock> previousInWorkspace() {
    return previous.filter(
        lock -> lock.runtimeBundle().path().isBelow(profile().workspace().runtime()));
  }

  /** Whether this machine has the cluster's files. A laptop, for example, does not. */
  boolean isOnCluster() {
    return !findings.isValid(workspacePlace())
        || Reads.isDirectory(
            Path.of(profile().workspaceRoot().parent().map(AbsolutePath::text).orElse("/")));
  }

  /** Whether this machine can see what is at a path. If it cannot, {@code check} is skipped. */
  boolean canSee(AbsolutePath path, String check) {
    return intent.sourceRoot().value().filter(path::isBelow).isPresent() || canSeeCluster(check);
  }

  boolean canSeeCluster(String check) {
    if (!isOnCluster()) {
      skip(
          check,
          "this machine has no `{}`, so it is not the cluster",
          profile().workspaceRoot().parent().orElseThrow());
    }
    return isOnCluster();
  }
}
