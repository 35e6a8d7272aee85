package dev.plumbline.runner.probe;

import dev.plumbline.compiler.Checked;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.Lock;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Memo;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What all the probes of one look at the world share.
 *
 * @param previous the last lock, if its facts may be kept
 */
record Visit(
    Host host,
    Intent intent,
    Purpose purpose,
    Optional<Lock> previous,
    Memo memo,
    Findings findings,
    Set<Checked.Skipped> skipped,
    Consumer<String> progress) {

  /** Looks at what a place names, unless that is itself in doubt. An obstacle is blamed on it. */
  <T> Optional<T> look(Place place, Obstacle.Work<T> work) {
    try {
      return findings.trusts(place) ? Optional.of(work.run()) : Optional.empty();
    } catch (Obstacle obstacle) {
      obstacle.blame(place, findings);
      return Optional.empty();
    }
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

  /** Whether a lock is to be written, and so what it refers to may be made. */
  boolean makes() {
    return purpose != Purpose.CHECK && !findings.hasErrors();
  }

  /** The last lock, where the site's facts are to be taken from it. */
  Optional<Lock> keptSite() {
    return previousHere().filter(_ -> purpose == Purpose.REFRESH);
  }

  /** The last lock, unless it was made for another workspace. */
  Optional<Lock> previousHere() {
    return previous.filter(
        lock -> lock.runtimeBundle().path().isBelow(profile().workspace().runtime()));
  }

  /** Whether this machine has the cluster's files, as a laptop does not. */
  boolean isOnSite() {
    return !findings.trusts(workspacePlace())
        || Files.isDirectory(
            Path.of(profile().workspaceRoot().parent().map(AbsolutePath::text).orElse("/")));
  }

  /** Whether this machine can tell what is at a path. If it cannot, a check is skipped. */
  boolean sees(AbsolutePath path, String check) {
    return intent.sourceRoot().value().filter(path::isBelow).isPresent() || seesSite(check);
  }

  boolean seesSite(String check) {
    if (!isOnSite()) {
      skip(
          check,
          "this machine has no `{}`, so it is not the cluster",
          profile().workspaceRoot().parent().orElseThrow());
    }
    return isOnSite();
  }
}
