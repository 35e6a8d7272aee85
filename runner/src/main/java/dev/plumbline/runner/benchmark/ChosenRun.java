package dev.plumbline.runner.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.benchmark.Analysis;
import dev.plumbline.benchmark.Manifest;
import dev.plumbline.benchmark.RunDocument;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.YamlText;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The run file for the case that is chosen from a benchmark. */
public record ChosenRun(Analysis analysis, Analysis.Need need) {
  /** {@code choice} is a goal or a case's id. */
  public static ChosenRun of(Analysis analysis, String choice) throws RunnerException {
    List<String> choices =
        Stream.concat(
                Stream.of(Analysis.Goal.values()).map(Words::of),
                analysis.needs().stream().map(need -> need.entry().id().text()))
            .toList();
    return Stream.of(Analysis.Goal.values())
        .filter(goal -> Words.of(goal).equals(choice))
        .findFirst()
        .flatMap(analysis::best)
        .or(() ->
            analysis.needs().stream()
                .filter(need -> need.entry().id().text().equals(choice))
                .findFirst())
        .map(need -> new ChosenRun(analysis, need))
        .orElseThrow(() ->
            analysis.needs().isEmpty()
                ? noChoice(analysis)
                : RunnerException.of(
                        Code.BENCHMARK_CHOICE, "`{}` is no case that can be chosen", choice)
                    .help("{}", Spelling.suggest(choice, choices, "use")));
  }

  /**
   * Writes the run file, by default beside the base run. It never replaces a file with different
   * content.
   */
  public Path write(Host host, Optional<Path> named) throws RunnerException {
    Manifest manifest = analysis.manifest();
    Path home = Path.of(manifest.folder().text());
    Path file =
        named
            .map(host::resolve)
            .orElse(home.resolve(manifest.name() + "-" + need.entry().id() + ".yaml"))
            .normalize();
    RunDocument run =
        home.equals(file.getParent())
            ? analysis.run(need)
            : analysis.run(need).movedFrom(manifest.folder());
    if (file.toString().endsWith(".json") && run.keyOrder() != null) {
      throw RunnerException.of(
              Code.UNWRITABLE, "a JSON file would lose the order of the inline builder's keys")
          .help("give `-o` a name that ends in `.yaml`");
    }
    byte[] bytes =
        file.toString().endsWith(".json")
            ? Canonical.PRETTY.bytes(run.tree())
            : ("# Sized by the case "
                    + need.entry().id()
                    + " of the benchmark "
                    + manifest.id()
                    + ".\n"
                    + YamlText.of(run.tree()))
                .getBytes(UTF_8);
    try {
      if (!Reads.exists(file)) {
        AtomicFile.replace(file, bytes);
      } else if (!Reads.isRegularFile(file) || !Arrays.equals(bytes, Reads.allBytes(file))) {
        throw RunnerException.of(Code.UNWRITABLE, "`{}` exists with different content", file)
            .help("move it away, or name another with `-o`");
      }
      return file;
    } catch (IOException failure) {
      throw RunnerException.unwritable(file, failure);
    }
  }

  private static RunnerException noChoice(Analysis analysis) {
    return analysis.trials().stream().anyMatch(trial -> trial.measured().isPresent())
        ? RunnerException.of(
                Code.BENCHMARK_CHOICE,
                "no case starts in time to make a row within {}",
                analysis.manifest().target().jobTime())
            .help("raise `target_runtime`")
        : RunnerException.of(Code.BENCHMARK_CHOICE, "no case has been measured")
            .help("`plumb benchmark run` starts those that have not run, or have failed");
  }
}
