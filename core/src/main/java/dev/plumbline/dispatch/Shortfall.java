package dev.plumbline.dispatch;

import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says why a shard is not complete. */
final class Shortfall {
  private static final int MAX_KINDS = 3;
  private static final int MAX_RECORDS = 3;

  private Shortfall() {}

  static String of(
      Collection<Tries> exhausted, long allowed, Optional<String> earlyStop, boolean hasRows) {
    Map<String, List<RecordFailure>> byKind = new LinkedHashMap<>();
    exhausted.forEach(each ->
        byKind.computeIfAbsent(each.last().kind(), _ -> new ArrayList<>()).add(each.last()));
    List<String> parts =
        new ArrayList<>(
            byKind.values().stream().limit(MAX_KINDS).map(Shortfall::describe).toList());
    if (byKind.size() > MAX_KINDS) {
      parts.add("others fail in " + Words.count(byKind.size() - MAX_KINDS, "more way"));
    }
    if (earlyStop.isPresent()) {
      parts.add(earlyStop.get());
    } else if (hasRows && allowed == 0) {
      parts.add("to leave such records out, set `invocation.max_rejected`");
    } else if (hasRows) {
      parts.add(
          Words.fill(
              "that is {}, and `invocation.max_rejected` allows {} in this shard",
              Words.count(exhausted.size(), "record"),
              allowed));
    }
    return String.join("; ", parts);
  }

  private static String describe(List<RecordFailure> sameKind) {
    List<String> names =
        new ArrayList<>(
            sameKind.stream()
                .limit(MAX_RECORDS)
                .map(each ->
                    "record "
                        + each.record()
                        + (each.seedRow() == null ? "" : " (seed row " + each.seedRow() + ")"))
                .toList());
    if (sameKind.size() > MAX_RECORDS) {
      names.add((sameKind.size() - MAX_RECORDS) + " more");
    }
    return Words.fill(
        "{} {} failing, in the column `{}`: {}",
        Words.and(names),
        sameKind.size() == 1 ? "keeps" : "keep",
        sameKind.getFirst().column(),
        sameKind.getFirst().message());
  }
}
