package dev.plumbline.example;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Compiles a run as a review bot would: with no Slurm, Python or network. */
final class Review {
  private Review() {}

  /** The plan's digest and size, or else every mistake. */
  static List<String> of(Path run, Path profile, Path lock) throws IOException {
    Authored files =
        new Authored(read(run), read(profile), name -> open(run.resolveSibling(name.text())));
    Result<Compiled> result =
        PlanCompiler.compile(files, read(lock), new Options(null, List.of(), null));
    return result
        .value()
        .map(Compiled::plan)
        .map(plan -> List.of(plan.digest() + ": " + plan.shards().size() + " shards"))
        .orElseGet(() ->
            result.diagnostics().stream()
                .map(each -> "line " + each.location().line() + ": " + each.message())
                .toList());
  }

  private static Authored.Opened open(Path file) {
    try {
      return new Authored.Found(read(file));
    } catch (IOException failure) {
      return new Authored.Missing(failure.toString(), List.of());
    }
  }

  private static Source read(Path file) throws IOException {
    return new Source(file.toString(), Files.readAllBytes(file));
  }
}
