package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Interval;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A benchmark file: short trials of one run, to find the size at which it is cheapest or quickest.
 */
public record Benchmark(
    Identifier name,
    Base baseRun,
    Aliases modelAliases,
    List<Integer> concurrencyValues,
    List<Layout> deploymentCases,
    RecordPolicy recordPolicy,
    Target analysis) {
  private static final int MOST_VALUES = 100;
  public static final Shape<Benchmark> SHAPE = Shapes.object(Benchmark::declare);

  /** The run that the cases vary: exactly one of the two is set. */
  public record Base(@Nullable LocalPath source, Node.@Nullable Mapping inline) {
    private static final Shape<LocalPath> FILE =
        LocalPath.shape("run.yaml", ".yaml", ".yml", ".json");
    static final Shape<Base> SHAPE =
        Shapes.respelt(
            Shapes.object(f ->
                new Base(
                    f.key("source", FILE, Base::source)
                        .doc("Its file, relative to this one or absolute.")
                        .orNull(),
                    f.key("inline", Shapes.ANY_OBJECT, Base::inline)
                        .doc("The run itself, in place of `source`.")
                        .orNull())),
            node -> node instanceof Node.Text ? Node.Mapping.EMPTY.with("source", node) : node,
            "string");
  }

  /** The deployments whose concurrency varies. */
  public sealed interface Aliases {
    Shape<Aliases> SHAPE =
        Shapes.either(
            node -> node instanceof Node.Sequence,
            Variant.of(
                Listed.class, Shapes.nonEmptyList(Format.STRING).as(Listed::new, Listed::names)),
            Variant.of(Word.class, Shapes.choice(Word.values())));

    /** The listed deployments. */
    record Listed(List<String> names) implements Aliases {}

    /** All deployments. */
    enum Word implements Aliases {
      ALL
    }
  }

  /** One way to spread the models over nodes. */
  public record Layout(Identifier name, Map<String, Size> deployments) {
    static final Shape<Layout> SHAPE =
        Shapes.object(f ->
            new Layout(
                f.key("name", Identifier.SHAPE, Layout::name)
                    .doc("The first part of the ids of this layout's cases.")
                    .required(),
                f.key("deployments", Shapes.map(Format.STRING, Size.SHAPE), Layout::deployments)
                    .doc("The changes, by model alias. Other deployments are unchanged.")
                    .required()));
  }

  /** What a layout changes in one deployment. */
  public record Size(
      @Nullable Integer nodes,
      @Nullable Integer nodesPerReplica,
      @Nullable TensorParallel tensorParallel) {
    static final Shape<Size> SHAPE =
        Shapes.object(f ->
            new Size(
                f.key("nodes", Shapes.COUNT, Size::nodes)
                    .doc("Replaces `resources.nodes`.")
                    .orOmit(),
                f.key("nodes_per_replica", Shapes.COUNT, Size::nodesPerReplica)
                    .doc("Replaces `topology.nodes_per_replica`.")
                    .orOmit(),
                f.key("tensor_parallel", TensorParallel.SHAPE, Size::tensorParallel)
                    .doc("Replaces `topology.tensor_parallel`.")
                    .orOmit()));
  }

  /** How many records a case makes. */
  public sealed interface RecordPolicy {
    Shape<RecordPolicy> SHAPE =
        Shapes.tagged(
            "type",
            "write `type: fixed` or `type: adaptive`",
            List.of(
                Variant.of(Adaptive.class, Adaptive.SHAPE, "adaptive"),
                Variant.of(Fixed.class, Fixed.SHAPE, "fixed")));

    long recordsAt(int concurrency);

    /** The same number for every case. */
    record Fixed(long records) implements RecordPolicy {
      static final Shape<Fixed> SHAPE =
          Shapes.object(f -> {
            f.constant("type", Shapes.word("fixed"), "The same for every case.");
            return new Fixed(
                f.key("records", Shapes.LONG_COUNT, Fixed::records)
                    .doc("The number of records in each case.")
                    .required());
          });

      @Override
      public long recordsAt(int concurrency) {
        return records;
      }
    }

    /** More records for cases with higher concurrency. */
    record Adaptive(long baseRecords, long maxRecords, double recordsPerConcurrency)
        implements RecordPolicy {
      static final Shape<Adaptive> SHAPE =
          Shapes.object(f -> {
            f.constant(
                "type",
                Shapes.word("adaptive"),
                "The number of records depends on the case's concurrency.");
            return new Adaptive(
                f.key("base_records", Shapes.LONG_COUNT, Adaptive::baseRecords)
                    .doc("The minimum number of records.")
                    .orElse(1000L),
                f.key("max_records", Shapes.LONG_COUNT, Adaptive::maxRecords)
                    .doc("The maximum number of records.")
                    .orElse(5000L),
                f.key(
                        "records_per_concurrency",
                        Shapes.real("a number above 0", 1, factor -> factor > 0),
                        Adaptive::recordsPerConcurrency)
                    .doc("Records per concurrent request, within the minimum and maximum.")
                    .orElse(1.0));
          });

      @Override
      public long recordsAt(int concurrency) {
        return Math.min(
            maxRecords,
            Math.max(baseRecords, (long) Math.ceil(concurrency * recordsPerConcurrency)));
      }
    }
  }

  /** The full run that the benchmark recommends a size for. */
  public record Target(long records, Interval jobTime) {
    public static final Shape<Target> SHAPE =
        Shapes.object(f ->
            new Target(
                f.key("target_total_records", Shapes.LONG_COUNT, Target::records)
                    .doc("The number of rows in the full run.")
                    .required(),
                f.key("target_runtime", Interval.DURATION, Target::jobTime)
                    .doc("The time limit of each job of the full run.")
                    .required()));
  }

  private static Benchmark declare(Fields<Benchmark> f) {
    f.version();
    return new Benchmark(
        f.key("name", Identifier.SHAPE, Benchmark::name)
            .doc("The first part of the benchmark's id.")
            .required(),
        f.key("base_run", Base.SHAPE, Benchmark::baseRun)
            .doc("The run that the cases vary. A path alone means `source`.")
            .required(),
        f.key("model_aliases", Aliases.SHAPE, Benchmark::modelAliases)
            .doc("The deployments whose concurrency varies.")
            .required(),
        f.key(
                "concurrency_values",
                Shapes.list(Shapes.COUNT, 1, MOST_VALUES),
                Benchmark::concurrencyValues)
            .doc("The numbers of parallel requests to try.")
            .required(),
        f.key(
                "deployment_cases",
                Shapes.list(Layout.SHAPE, 1, MOST_VALUES),
                Benchmark::deploymentCases)
            .doc("The layouts to try, each at every concurrency.")
            .required(),
        f.key("record_policy", RecordPolicy.SHAPE, Benchmark::recordPolicy)
            .doc("How many records each case generates. Default: `adaptive`.")
            .orEmpty(),
        f.key("analysis", Target.SHAPE, Benchmark::analysis)
            .doc("The full run to recommend a size for.")
            .required());
  }
}
