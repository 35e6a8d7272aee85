package dev.plumbline.cli;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.RunFile;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Find every mistake in a run file, and write nothing.",
      "A lock is used if there is one. Checks that could not be made are listed."
    })
final class CheckCommand extends RunFileCommand {
  private static final Checked.Skipped WORLD =
      new Checked.Skipped(
          "files and cluster limits", "only the run file, builder, profile and lock are read");

  @Option(
      names = "--offline",
      order = 0,
      description = "Read only the run file, builder, profile and lock.")
  boolean offline;

  @Override
  Exit run(Console console) {
    RunFile file = new RunFile(console.host(), run);
    Checked checked =
        lockFile(file, console.host())
            .map(lockFile -> new Checked(compile(file, lockFile).diagnostics(), List.of()))
            .orElseGet(() -> withoutLock(file, console.host()));
    Exit exit = console.report(checked.diagnostics());
    List<Checked.Skipped> skipped =
        Stream.concat(checked.skipped().stream(), Stream.of(WORLD)).toList();
    if (console.json()) {
      console.print(json(checked, skipped));
    } else if (checked.holds()) {
      console.print(text(skipped));
    }
    return exit;
  }

  private Checked withoutLock(RunFile file, Host host) {
    Options options = new Options(cluster, hostnames.isEmpty() ? host.names() : hostnames, runId);
    Result<Authored> authored = file.authored(profileFile);
    return authored
        .value()
        .map(files -> PlanCompiler.check(files, file.folder(), options))
        .orElseGet(() -> new Checked(authored.diagnostics(), List.of()));
  }

  private String text(List<Checked.Skipped> skipped) {
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    skipped.forEach(
        each -> byReason.computeIfAbsent(each.reason(), _ -> new ArrayList<>()).add(each.check()));
    StringBuilder text = new StringBuilder(Words.fill("{}: no errors\n", run));
    byReason.forEach(
        (reason, checks) -> text.append(Words.fill("skipped {}: {}\n", Words.and(checks), reason)));
    return text.toString();
  }

  private static Node json(Checked checked, List<Checked.Skipped> skipped) {
    return Node.Mapping.EMPTY
        .with("holds", Node.of(checked.holds()))
        .with(
            "skipped",
            Node.of(
                skipped,
                each ->
                    Node.Mapping.EMPTY.with("check", each.check()).with("reason", each.reason())));
  }
}
