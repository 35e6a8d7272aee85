package dev.plumbline.runner.service;

import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reuse.Backends;
import dev.plumbline.reuse.Definition;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What an earlier run's rows were made from. A lock of release 0.1.0 did not pin the files that
 * arguments name. But a file that has not been touched since that run began was then what it is
 * now, and so has today's pin.
 */
final class EarlierDefinition {
  private EarlierDefinition() {}

  static Definition of(Run run, ResolvedPlan now) throws RunnerException {
    Definition earlier = Definition.of(run.plan(), run.builder(), run.wheels());
    if (!earlier.extraPins().isEmpty()) {
      return earlier;
    }
    Map<String, Pin> known = new TreeMap<>(now.extraInputs().pins());
    known
        .keySet()
        .removeIf(key ->
            !key.startsWith("/")
                || !isUntouchedSince(Path.of(key), run.manifest().createdAt().instant()));
    return earlier.withExtraPins(new Backends(run.plan(), known).pinsInUse());
  }

  private static boolean isUntouchedSince(Path path, Instant time) {
    try {
      List<Path> involved =
          new ArrayList<>(
              Stream.iterate(path, Objects::nonNull, Path::getParent)
                  .filter(Files::isSymbolicLink)
                  .toList());
      for (Path file : Folders.walk(path, FileVisitOption.FOLLOW_LINKS)) {
        involved.addAll(List.of(file, file.toRealPath()));
      }
      for (Path file : involved) {
        if (((FileTime) Files.getAttribute(file, "unix:ctime", LinkOption.NOFOLLOW_LINKS))
            .toInstant()
            .isAfter(time)) {
          return false;
        }
      }
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
