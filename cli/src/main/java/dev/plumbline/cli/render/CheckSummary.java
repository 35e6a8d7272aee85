package dev.plumbline.cli.render;

import dev.plumbline.compiler.Checked;
import dev.plumbline.document.Node;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The result of a check, including the checks that were skipped. */
public final class CheckSummary {
  private CheckSummary() {}

  public static String text(Object subject, Checked checked) {
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    checked
        .skipped()
        .forEach(each ->
            byReason.computeIfAbsent(each.reason(), _ -> new ArrayList<>()).add(each.check()));
    StringBuilder text = new StringBuilder(Words.fill("{}: no errors\n", subject));
    byReason.forEach(
        (reason, checks) -> text.append(Words.fill("skipped {}: {}\n", Words.and(checks), reason)));
    return text.toString();
  }

  public static Node.Mapping json(Checked checked) {
    return Node.Mapping.EMPTY
        .with("holds", Node.of(checked.holds()))
        .with(
            "skipped",
            Node.of(
                checked.skipped(),
                each ->
                    Node.Mapping.EMPTY.with("check", each.check()).with("reason", each.reason())));
  }
}
