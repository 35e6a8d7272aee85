package dev.plumbline.cli;

import dev.plumbline.compiler.Checked;
import dev.plumbline.document.Node;
import dev.plumbline.runner.files.RunFiles;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

final class CheckCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Find every mistake in a run file, and write nothing.",
          "A lock is used if there is one. Checks that could not be made are listed.");
  private final BooleanSupplier offline =
      syntax.flag("--offline", "Read only the run file, builder, profile and lock.");
  private final RunArguments arguments = new RunArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    RunFiles files = arguments.files(console.host());
    Checked checked =
        files
            .check(arguments.options())
            .skipping(
                "files and cluster limits",
                offline.getAsBoolean()
                    ? "`--offline` is given"
                    : "this version does not look at them");
    Exit exit = console.report(checked.diagnostics());
    if (console.json()) {
      console.print(json(checked));
    } else if (checked.holds()) {
      console.print(text(files.run(), checked));
    }
    return exit;
  }

  private static String text(Path run, Checked checked) {
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    checked
        .skipped()
        .forEach(each ->
            byReason.computeIfAbsent(each.reason(), _ -> new ArrayList<>()).add(each.check()));
    StringBuilder text = new StringBuilder(Words.fill("{}: no errors\n", run));
    byReason.forEach(
        (reason, checks) -> text.append(Words.fill("skipped {}: {}\n", Words.and(checks), reason)));
    return text.toString();
  }

  private static Node json(Checked checked) {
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
