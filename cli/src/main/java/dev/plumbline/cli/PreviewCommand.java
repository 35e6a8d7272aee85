package dev.plumbline.cli;

import dev.plumbline.cli.render.PreviewSummary;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.Interval;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.launch.Shell;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.locking.StagesLocker;
import dev.plumbline.runner.preview.Previewer;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.runs.KeptServers;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import picocli.CommandLine.TypeConversionException;

final class PreviewCommand implements Command {
  private static final int USUAL_ROWS = 5;

  private final Syntax syntax =
      new Syntax(
          "Make a run's first rows and show them, without writing a run.",
          "It also estimates the tokens of the whole run.");
  private final Supplier<Optional<Integer>> rows =
      RowsCommand.count(syntax, "How many records to make. Default: 5.");
  private final Supplier<Optional<Long>> keep =
      syntax.option(
          "--keep",
          "TIME",
          PreviewCommand::seconds,
          "Leave the servers up for the next preview, until they have been idle this long, such as 20m.");
  private final BooleanSupplier stops =
      syntax.flag(
          "--stop",
          "Only end the servers that are kept for this run file. RUN may also be the name that `plumb runs` shows.");
  private final BooleanSupplier downloads = RunArguments.downloads(syntax);
  private final RunArguments arguments = new RunArguments(syntax);
  private final StageArguments stages =
      StageArguments.one(
          syntax,
          arguments,
          "Default: the first stage that has not finished. The stage before must have finished.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    RunFiles files = arguments.files(console.host());
    if (files.savedPlan().isPresent()) {
      return console.usage(
          "a preview takes a run file, and not a saved plan",
          "give the run file that the plan was made from");
    }
    if (!stops.getAsBoolean()) {
      return preview(files, console);
    }
    return rows.get().isPresent() || keep.get().isPresent()
        ? console.usage(
            "`--stop` makes no rows and keeps no servers",
            "give it alone; `--keep 0s` ends the servers after a last preview")
        : console.attempt(() -> stop(files, console));
  }

  /**
   * Data Designer's validation takes seconds. So it runs only where a mistake would waste new
   * servers, or has just shown itself.
   */
  private Exit preview(RunFiles files, Console console) {
    if (stages.apply(files)) {
      return previewStage(files, console);
    }
    Result<Compiled> quick =
        RunArguments.compile(files, arguments.options(), Purpose.PREVIEW, console);
    if (StagesLocker.isRevealedBy(quick.diagnostics())) {
      return previewStage(files, console);
    }
    Result<Boolean> needsServers =
        quick.then(plan -> withPreviewer(plan, files, console, Previewer::needsNewServers));
    boolean validatesFirst = needsServers.value().orElse(true);
    Result<Previewer.Preview> result =
        (validatesFirst ? arguments.compile(files, console) : quick)
            .then(plan -> withPreviewer(plan, files, console, previewer -> make(previewer, plan)));
    if (!validatesFirst && result.value().filter(Previewer.Preview::hasValues).isEmpty()) {
      Result<Compiled> validated = arguments.compile(files, console);
      if (validated.value().isEmpty()) {
        return console.report(validated.diagnostics());
      }
    }
    return show(result, files, console);
  }

  private Exit previewStage(RunFiles files, Console console) {
    return show(
        stages
            .chosen(files, console, true)
            .then(stage -> {
              if (!console.json()) {
                console.note(Words.fill("these are rows of the stage `{}`", stage.name()));
              }
              return withPreviewer(
                  stage.compiled(),
                  files,
                  stage.files(),
                  stage.options(),
                  console,
                  previewer -> make(previewer, stage.compiled()));
            }),
        files,
        console);
  }

  private Previewer.Preview make(Previewer previewer, Compiled plan) throws RunnerException {
    return previewer.preview(
        rows.get().orElse((int) Math.min(USUAL_ROWS, plan.plan().records().length())),
        keep.get().orElse(null));
  }

  private Exit show(Result<Previewer.Preview> result, RunFiles files, Console console) {
    if (keep.get().isPresent()
        && !console.json()
        && result
            .value()
            .filter(each -> each.servers() == Previewer.Origin.NOT_NEEDED)
            .isPresent()) {
      console.note("this run has no deployments, so there are no servers to keep");
    }
    String stop = "plumb preview " + Shell.word(files.run()) + arguments.profileWords() + " --stop";
    Exit exit =
        console.finish(
            result.map(preview -> new PreviewSummary(preview, stop, Instant.now())),
            PreviewSummary::text,
            PreviewSummary::json);
    return result.value().filter(each -> !each.hasValues()).isPresent() ? Exit.REFUSED : exit;
  }

  private <T> Result<T> withPreviewer(
      Compiled plan, RunFiles files, Console console, Parallel.Step<Previewer, T> work) {
    return files
        .read()
        .then(contents -> withPreviewer(plan, files, contents, arguments.options(), console, work));
  }

  private <T> Result<T> withPreviewer(
      Compiled plan,
      RunFiles files,
      RunFiles.Contents contents,
      Options options,
      Console console,
      Parallel.Step<Previewer, T> work) {
    return ProgressLine.showing(
        console,
        progress ->
            RunnerException.catching(
                "",
                () ->
                    work.apply(
                        new Previewer(
                            plan,
                            files.name().orElse(""),
                            contents,
                            options,
                            new Supplies(console.host(), downloads.getAsBoolean(), progress)))));
  }

  /**
   * It needs only the run's name, so it works while the file has mistakes, or with the name in
   * place of a file.
   */
  private Exit stop(RunFiles files, Console console) throws RunnerException {
    String word = String.valueOf(files.run().getFileName());
    boolean isName =
        !word.matches(".*\\.(ya?ml|json)")
            && !Reads.isRegularFile(console.host().resolve(files.run()));
    String name = isName ? word : nameIn(files);
    Workspace workspace = arguments.workspace(files);
    int stopped =
        KeptServers.stop(workspace, console.host(), kept -> kept.servers().name().equals(name))
            .size();
    console.print(
        () ->
            (stopped == 0
                    ? Words.printable(
                            Words.fill(
                                "no servers of `{}` are kept in `{}`", name, workspace.root()))
                        + "\n"
                    : "the servers have stopped\n")
                + othersIn(workspace, files),
        () -> Node.Mapping.EMPTY.with("stopped", Node.of(stopped)));
    return Exit.HOLDS;
  }

  private static String nameIn(RunFiles files) throws RunnerException {
    RunnerException.valueOrThrow(files.authored());
    return files
        .name()
        .filter(each -> !each.isEmpty())
        .orElseThrow(() ->
            RunnerException.of(Code.RUN_UNKNOWN, "the `name` in `{}` cannot be read", files.run())
                .help("give the name that `plumb runs` shows, in place of the file"));
  }

  private String othersIn(Workspace workspace, RunFiles files) {
    return KeptServers.in(workspace, files.host()).stream()
        .map(kept -> Shell.word(files.run().resolveSibling(kept.servers().name())))
        .map(name ->
            Words.printable(
                    Words.fill(
                        "others are still up; `plumb preview {}{} --stop` ends them",
                        name,
                        arguments.profileWords()))
                + "\n")
        .collect(Collectors.joining());
  }

  private static Long seconds(String text) {
    if (!text.matches("(0|[1-9][0-9]{0,3})[smh]")) {
      throw new TypeConversionException(
          "give a whole number with a unit, `s`, `m` or `h`, such as `20m`");
    }
    return (long) new Interval(text).seconds();
  }
}
