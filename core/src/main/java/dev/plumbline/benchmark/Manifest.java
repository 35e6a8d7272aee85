package dev.plumbline.benchmark;

import dev.plumbline.config.Benchmark;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import java.util.List;

/**
 * {@code benchmark.json}: everything that an analysis needs, even if the benchmark's source files
 * are later changed or removed.
 *
 * @param folder the base run's folder, which the base run's paths are relative to
 */
public record Manifest(
    Identifier name, AbsolutePath folder, Benchmark.Target target, List<Entry> cases) {
  public static final String FILE = "benchmark.json";
  public static final RecordFormat<Manifest> FORMAT =
      RecordFormat.of("benchmark", Manifest::declare);

  /** One case, and the run that measures it. */
  public record Entry(
      Identifier id, int concurrency, RunId run, long nodes, long gpus, RunDocument sized) {
    static final Shape<Entry> SHAPE =
        Shapes.object(f ->
            new Entry(
                f.key("case_id", Identifier.SHAPE, Entry::id).required(),
                f.key("concurrency", Shapes.COUNT, Entry::concurrency).required(),
                f.key("run_id", RunId.SHAPE, Entry::run).required(),
                f.key("nodes", Shapes.LONG_COUNT, Entry::nodes).required(),
                f.key("gpus", Shapes.LONG_INDEX, Entry::gpus).required(),
                f.key("run", RunDocument.SHAPE, Entry::sized).required()));
  }

  /** Benchmarks with the same cases and the same target have the same id. */
  public String id() {
    return RunId.of(
            name.text(), Sha256.of(Canonical.COMPACT, Shapes.object(Manifest::declare).write(this)))
        .text();
  }

  private static Manifest declare(Fields<Manifest> f) {
    return new Manifest(
        f.key("name", Identifier.SHAPE, Manifest::name).required(),
        f.key("source_root", AbsolutePath.SHAPE, Manifest::folder).required(),
        f.key("analysis", Benchmark.Target.SHAPE, Manifest::target).required(),
        f.key("cases", Shapes.nonEmptyList(Entry.SHAPE), Manifest::cases).required());
  }
}
