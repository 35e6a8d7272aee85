package dev.plumbline.runner.starter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.RecipeName;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.project.NewFiles;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Format;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Starter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes a run file for an existing recipe, from what its text says. The recipe is not run. */
public final class RecipeStarter {
  private static final List<String> EXAMPLE_SIZES = List.of("7B", "14B", "32B", "3B");

  private RecipeStarter() {}

  public static boolean isRecipe(Host host, Path target) {
    return !Reads.isDirectory(host.resolve(target)) && nameOf(target).isPresent();
  }

  /** Returns the files written, the run file first. */
  public static List<Path> write(Host host, Path target, Node schema, Consumer<Diagnostic> warnings)
      throws RunnerException {
    RecipeName name = nameOf(target).orElseThrow();
    Starter.Reply facts = read(host, target.resolveSibling(name.file().text()), name);
    String stem = name.file().text().replaceFirst("\\.py$", "");
    Path run = target.resolveSibling(stem + ".run.yaml");
    Map<Path, String> files = new LinkedHashMap<>();
    files.put(run, text(name, stem, facts));
    if (!Reads.exists(host.resolve(run.resolveSibling("run.schema.json")))) {
      files.put(run.resolveSibling("run.schema.json"), Canonical.PRETTY.text(schema));
    }
    List<Path> written = NewFiles.write(host, files);
    for (String open : facts.open()) {
      warnings.accept(
          Diagnostic.about(
              run.toString(),
              Code.BUILDER_DOUBTFUL,
              Words.fill("you must fill in {}, which cannot be read from the recipe", open),
              "a comment in the run file marks the place"));
    }
    return written;
  }

  private static Optional<RecipeName> nameOf(Path target) {
    String last = String.valueOf(target.getFileName());
    return Format.TEXT.accepts(last) && !last.equals("..")
        ? RecipeName.of(new LocalPath(last))
        : Optional.empty();
  }

  private static Starter.Reply read(Host host, Path file, RecipeName name) throws RunnerException {
    RunnerException.valueOrThrow(Sources.readRegular(host, file, Limits.FILE));
    Path python =
        host.which("python3")
            .orElseThrow(() ->
                RunnerException.of(
                        Code.CLIENT_PYTHON, "there is no `python3` on PATH to read the recipe with")
                    .help("install Python 3.10 or later"));
    return new PythonWorker(host, python)
        .call(
            Starter.COMMAND,
            new Starter(host.resolve(file).toString(), requireNonNullElse(name.function(), "")))
        .orElseThrow(fault ->
            RunnerException.of(
                    Code.RECIPE_FAILED,
                    "`{}`, line {}: {}",
                    file,
                    Math.max(1, requireNonNull(fault.inRecipe()).line()),
                    fault.message())
                .help("{}", fault.help()));
  }

  private static String text(RecipeName name, String stem, Starter.Reply facts) {
    String source = name.file() + (name.function() == null ? "" : ":" + name.function());
    String title = ("-" + stem).replaceAll("[^A-Za-z0-9_]+", "-").replaceAll("^[-_]+|-+$", "");
    Map<String, String> fields =
        Map.of(
            "name", flow(Node.of(title.isEmpty() ? "recipe" : title)),
            "source", flow(Node.of(source)),
            "records", Long.toString(facts.records()),
            "deployments",
                facts.aliases().stream()
                    .map(alias -> deployment(alias, facts.aliases()))
                    .collect(Collectors.joining())
                    .stripTrailing(),
            "builder", indented(facts.builder()),
            "invocation", indented(facts.invocation()),
            "client", indented(facts.client()));
    return fill("starter/recipe.run.yaml", fields);
  }

  /** A commented-out item of {@code deployments}. */
  private static String deployment(String alias, List<String> all) {
    return fill(
        "starter/deployment.yaml",
        Map.of(
            "size",
            EXAMPLE_SIZES.get(all.indexOf(alias) % EXAMPLE_SIZES.size()),
            "alias",
            flow(Node.of(alias)),
            "pool",
            all.size() > 1
                ? "#     resources:\n#       pool: gpus # The models share the GPUs, which move to the one that has work.\n"
                : ""));
  }

  private static String fill(String template, Map<String, String> fields) {
    return Pattern.compile("<(\\w+)>")
        .matcher(Packaged.text(template))
        .replaceAll(field -> Matcher.quoteReplacement(requireNonNull(fields.get(field.group(1)))));
  }

  /** The further lines of a section of the run file. */
  private static String indented(List<String> lines) {
    return lines.stream().map(line -> "\n  " + line).collect(Collectors.joining());
  }

  private static String flow(Node value) {
    return Canonical.COMPACT.text(value).strip();
  }
}
