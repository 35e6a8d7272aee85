package dev.plumbline.cli.render;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Difference;
import dev.plumbline.document.Node;
import java.util.List;
import java.util.stream.Collectors;

/** How two runs differ, one line each. */
public final class DiffSummary {
  private DiffSummary() {}

  public static String text(List<Difference> differences) {
    return differences.isEmpty()
        ? "no differences\n"
        : differences.stream().map(each -> each + "\n").collect(Collectors.joining());
  }

  public static Node json(List<Difference> differences) {
    return Node.Mapping.EMPTY
        .with("same", Node.of(differences.isEmpty()))
        .with(
            "differences",
            Node.of(
                differences,
                each ->
                    Node.Mapping.EMPTY
                        .with("subject", each.subject())
                        .with("before", requireNonNullElse(each.before(), Node.Null.VALUE))
                        .with("after", requireNonNullElse(each.after(), Node.Null.VALUE))
                        .with(
                            "consequence",
                            each.consequence() == null
                                ? Node.Null.VALUE
                                : Node.of(each.consequence()))));
  }
}
