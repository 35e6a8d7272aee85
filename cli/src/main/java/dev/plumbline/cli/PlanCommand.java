package dev.plumbline.cli;

import dev.plumbline.cli.render.PlanSummary;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.files.AtomicFile;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.RunFile;
import dev.plumbline.runner.files.Sources;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Compile a run file into a plan.",
      "With --format json, print the plan's exact bytes."
    })
final class PlanCommand extends RunFileCommand {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      order = 6,
      description = "Also save the plan.")
  @Nullable Path output;

  @Override
  Exit run(Console console) {
    RunFile file = new RunFile(console.host(), run);
    Result<ResolvedPlan> plan =
        lockFile(file, console.host())
            .map(lockFile -> compile(file, lockFile).map(Compiled::plan))
            .orElseGet(() -> file.authored(profileFile).then(_ -> noLock(file)))
            .then(compiled ->
                output == null
                    ? Result.of(compiled)
                    : save(compiled, output, file, console.host()));
    return console.finish(
        plan,
        compiled -> {
          if (console.json()) {
            console.print(compiled::write);
          } else {
            console.print(PlanSummary.text(compiled, compiled.digest()));
          }
        });
  }

  private Result<ResolvedPlan> noLock(RunFile file) {
    return Result.refused(
        Diagnostic.about(
            run.toString(),
            Code.LOCK_MISSING,
            Words.fill("there is no lock at `{}`", file.usualLock()),
            "name one with `--lock`, or use `plumb check --offline`, which needs none"));
  }

  private static Result<ResolvedPlan> save(
      ResolvedPlan plan, Path output, RunFile file, Host host) {
    String reason = "it is one of the inputs";
    if (!file.hasRead(output)) {
      try {
        AtomicFile.replace(host.resolve(output), plan::write);
        return Result.of(plan);
      } catch (NoSuchFileException _) {
        reason = "its folder does not exist";
      } catch (IOException failure) {
        reason = Sources.reason(failure);
      }
    }
    return Result.refused(
        Diagnostic.about(
            output.toString(),
            Code.UNWRITABLE,
            "the plan cannot be saved here: " + reason,
            "give `-o` another file"));
  }
}
