package dev.plumbline.runner.system;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Describes a bug. Exceptions' messages are left out, since they may quote a secret. */
public final class Traces {
  private static final int MAX_FRAMES = 20;
  private static final int MAX_CAUSES = 5;

  private Traces() {}

  public static List<String> of(Throwable bug) {
    List<String> lines = new ArrayList<>();
    Stream.iterate(bug, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .forEach(each -> {
          lines.add((lines.isEmpty() ? "" : "caused by ") + each.getClass().getName());
          Stream.of(each.getStackTrace())
              .limit(MAX_FRAMES)
              .forEach(frame -> lines.add("  at " + frame));
        });
    return lines;
  }
}
