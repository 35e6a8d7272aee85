package dev.plumbline.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plumbline.checks.policy.Allow;
import dev.plumbline.checks.secrets.NotSecret;
import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.config.Benchmark;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.keep.Yield;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A valid benchmark file, with its base run. Each case is compiled like any run file. */
public record BenchmarkFile(Located<Benchmark> file, Located<RunConfig> base) {
  /** The cases' plans, in the manifest's order. */
  public record Plans(Manifest manifest, List<Compiled> cases) {}

  public static boolean looksLikeOne(Source source) {
    // A quick check first: this runs on every run file, and few contain the word. Zero bytes are
    // removed because UTF-16 has one beside each letter.
    if (!new String(source.bytes(), ISO_8859_1).replace("\0", "").contains("base_run")) {
      return false;
    }
    Place top = Loader.authored(source, new Findings());
    return top.at("base_run").isWritten() && !top.at("invocation").isWritten();
  }

  public static Result<BenchmarkFile> read(Source source, Authored.Neighbours neighbours) {
    Findings findings = new Findings();
    Place top = Loader.authored(source, findings);
    if (top.at("invocation").isWritten() && !top.at("base_run").isWritten()) {
      return Result.refused(
          Diagnostic.about(
              source.name(),
              Code.BENCHMARK_BASE,
              "this is a run file, and not a benchmark",
              "write a benchmark file that has it as its `base_run`; `plumb schema benchmark` lists the keys"));
    }
    Located<Benchmark> file = Benchmark.SHAPE.read(top, Strictness.AUTHORED, findings);
    Place root = baseRun(file, neighbours, findings);
    new SecretScan(NotSecret.in(root), findings).check(root);
    Located<RunConfig> base = RunConfig.SHAPE.read(root, Strictness.AUTHORED, findings);
    Allow.apply(root, findings);
    BenchmarkChecks.check(file, base, findings);
    return findings.result(() -> new BenchmarkFile(file, base));
  }

  /** The base run as a separate file. For an inline base run, this file is generated. */
  public Source baseSource() {
    return file.value().baseRun().source() != null
        ? base.place().source()
        : RunDocument.of(base).as("base_run.json");
  }

  /** Moves diagnostics about {@link #baseSource} to the place where the user wrote the value. */
  public <T> Result<T> reportedInBase(Result<T> result) {
    return new Result<>(
        result.value(),
        result.diagnostics().stream()
            .filter(BenchmarkFile::appliesToASweep)
            .map(each ->
                file.value().baseRun().source() != null
                    ? each
                    : moved(each, baseSource(), Map.of()))
            .toList());
  }

  /** A sweep sets the concurrency itself, and tries low values on purpose. */
  private static boolean appliesToASweep(Diagnostic diagnostic) {
    return diagnostic.code() != Code.GPUS_STARVED;
  }

  /**
   * Compiles every case. Diagnostics that the base run already has are not repeated.
   *
   * @param known the diagnostics of the base run
   * @param aliases the builder's model aliases
   */
  public Result<Plans> compile(
      AbsolutePath folder,
      Function<Source, Result<Compiled>> compiler,
      List<Diagnostic> known,
      List<String> aliases) {
    Set<String> ofBase = known.stream().map(Diagnostic::message).collect(Collectors.toSet());
    Map<List<Object>, Diagnostic> diagnostics = new LinkedHashMap<>();
    List<Compiled> plans = new ArrayList<>();
    List<Manifest.Entry> entries = new ArrayList<>();
    for (Case each : Case.allOf(file, base, aliases)) {
      Source trial = each.trial();
      Result<Compiled> result = compiler.apply(trial);
      Stream<Diagnostic> own =
          result.diagnostics().stream()
              .filter(found -> !ofBase.contains(found.message()))
              .filter(BenchmarkFile::appliesToASweep)
              .map(found -> moved(found, trial, each.causes()));
      for (Diagnostic found :
          Stream.concat(own, result.value().stream().flatMap(_ -> atFullSize(each, compiler)))
              .toList()) {
        diagnostics.putIfAbsent(
            List.of(found.message(), found.location().file(), found.location().path()),
            new Diagnostic(
                found.code(),
                "in the case `" + each.id() + "`: " + found.message(),
                found.location(),
                found.help(),
                found.related(),
                found.severity()));
      }
      result
          .value()
          .ifPresent(compiled -> {
            ResolvedPlan plan = compiled.plan();
            plans.add(compiled);
            entries.add(
                new Manifest.Entry(
                    RunDocument.fitting(each.id()),
                    each.concurrency(),
                    plan.runId(),
                    plan.nodeCount(),
                    (long) plan.nodeCount() * plan.resolvedGpusPerNode(),
                    each.sized()));
          });
    }
    return Result.unlessErrors(
        List.copyOf(diagnostics.values()),
        () ->
            new Plans(
                new Manifest(file.value().name(), folder, file.value().analysis(), entries),
                plans));
  }

  /**
   * The errors that would stop the full-size run for this case. They are reported early, before the
   * case uses any compute time.
   */
  private Stream<Diagnostic> atFullSize(Case each, Function<Source, Result<Compiled>> compiler) {
    Benchmark.Target target = file.value().analysis();
    Source full =
        each.sized().scaledTo(target, Math.min(2, target.records()), Yield.NONE).as("sized.json");
    Map<String, Place> causes = new HashMap<>(each.causes());
    causes.put("/submission/time_limit", file.at("analysis", "target_runtime"));
    causes.put("/invocation/num_records", file.at("analysis", "target_total_records"));
    causes.put("/array_tasks/count", file.at("analysis"));
    return compiler.apply(full).diagnostics().stream()
        .filter(Diagnostic::isError)
        .map(found -> moved(found, full, causes))
        .map(found ->
            new Diagnostic(
                Code.BENCHMARK_TARGET,
                "the target, in several jobs, would be refused: " + found.message(),
                found.location(),
                found.help(),
                found.related()));
  }

  /**
   * The user has never seen the generated file that was compiled, so each location in it is
   * replaced by the location that the value came from.
   */
  private Diagnostic moved(Diagnostic diagnostic, Source generated, Map<String, Place> causes) {
    UnaryOperator<Location> move =
        location ->
            location.file().equals(generated.name())
                ? new Findings()
                    .locate(
                        causes.getOrDefault(
                            location.path(), base.place().following(location.path())))
                : location;
    return new Diagnostic(
        diagnostic.code(),
        diagnostic.message(),
        move.apply(diagnostic.location()),
        diagnostic.help(),
        diagnostic.related().stream()
            .map(note -> new Diagnostic.Related(move.apply(note.location()), note.message()))
            .toList(),
        diagnostic.severity());
  }

  private static Place baseRun(
      Located<Benchmark> file, Authored.Neighbours neighbours, Findings findings) {
    Benchmark.Base base = file.value().baseRun();
    Place place = file.at("base_run");
    if ((base.source() == null) == (base.inline() == null)) {
      findings
          .report(
              Code.BENCHMARK_BASE, place, "`base_run` needs exactly one of `source` and `inline`")
          .given(place)
          .help("write `base_run: run.yaml`");
    } else if (base.source() == null) {
      return place.at("inline");
    } else if (findings.isValid(place)) {
      switch (neighbours.open(base.source())) {
        case Authored.Found(Source source) -> {
          return Loader.authored(source, findings);
        }
        case Authored.Missing(String reason, List<String> siblings) ->
            findings
                .report(
                    Code.BENCHMARK_BASE, place, "`{}` cannot be read: {}", base.source(), reason)
                .help(
                    "{}",
                    Spelling.didYouMean(base.source().lastPart(), siblings)
                        .orElse("give its path, relative to the benchmark file"));
      }
    }
    return Loader.unread("", findings);
  }
}
