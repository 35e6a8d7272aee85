package dev.plumbline.cli.render;

import static dev.plumbline.cli.render.Columns.count;
import static dev.plumbline.cli.render.Columns.grouped;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Output;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Node;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedOutput;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.ResolvedTopology;
import dev.plumbline.plan.Selection;
import dev.plumbline.platform.Platform;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.text.Words;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the user should review before submitting a plan. Fits on one screen for any plan size. */
public final class PlanSummary {
  private static final int LABEL_WIDTH = 13;
  private static final int MAX_DEPLOYMENTS = 6;

  private PlanSummary() {}

  public static String text(ResolvedPlan plan, Sha256 digest) {
    return text(facts(plan, digest, map(plan)));
  }

  static List<String> map(ResolvedPlan plan) {
    return plan.deployments().isEmpty()
        ? List.of()
        : Stream.of(List.of(""), GpuMap.lines(plan), List.of("")).flatMap(List::stream).toList();
  }

  static String text(List<List<String>> facts) {
    return facts.stream()
        .map(fact ->
            (Columns.pad(fact.getFirst(), LABEL_WIDTH) + Words.printable(fact.getLast()))
                    .stripTrailing()
                + "\n")
        .collect(Collectors.joining());
  }

  /** Returns pairs of label and value. A label is empty where it would repeat. */
  public static List<List<String>> facts(ResolvedPlan plan, Sha256 digest, List<String> map) {
    List<List<String>> facts = new ArrayList<>();
    add(facts, "Run", List.of(plan.runId().text()));
    add(facts, "Cluster", List.of(cluster(plan)));
    add(facts, "Records", List.of(records(plan)));
    add(facts, "", seedRowUses(plan));
    add(facts, "Keep", KeepSummary.asked(plan));
    add(facts, "Rejects", rejects(plan));
    add(facts, "Reuse", ReuseSummary.lines(plan));
    add(facts, "Each job", List.of(job(plan)));
    add(facts, "Models", models(plan));
    add(facts, "", map);
    add(facts, "Each GPU", memory(requireNonNullElse(plan.memoryBudgets(), List.of())));
    add(facts, "Cost", List.of(cost(plan)));
    add(facts, "Merge", shaping(plan.destination().shaping()));
    add(facts, "Destination", List.of(destination(plan.destination())));
    add(facts, "Digest", List.of(digest.hex()));
    return facts;
  }

  public static Node json(ResolvedPlan plan, Sha256 digest) {
    return Node.Mapping.EMPTY
        .with("run_id", plan.runId().text())
        .with("run_dir", plan.folder().root().text())
        .with("plan_sha256", digest.hex())
        .with("num_records", Node.of(plan.invocation().authored().numRecords()))
        .with("shard_count", Node.of(plan.shards().size()))
        .with("nodes_per_job", Node.of(plan.nodeCount()))
        .with("gpus_per_node", Node.of(plan.resolvedGpusPerNode()))
        .with("max_attempts", Node.of(plan.maxAttempts()))
        .with("max_gpu_hours", Node.of(gpuHours(plan, plan.maxAttempts()).doubleValue()))
        .with("destination", plan.destination().root().text());
  }

  private static void add(List<List<String>> facts, String label, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      facts.add(List.of(i == 0 ? label : "", values.get(i)));
    }
  }

  /** The cluster's name, and why it applies. */
  public static String selection(Selection selection) {
    return switch (selection.reason()) {
      case EXPLICIT -> selection.clusterName() + " (chosen)";
      case HOSTNAME -> selection.clusterName() + " (matches " + selection.matchedPattern() + ")";
      case DEFAULT -> selection.clusterName() + " (the default)";
      case INJECTED -> "not from a profile file";
    };
  }

  private static List<String> seedRowUses(ResolvedPlan plan) {
    Integer uses = plan.invocation().authored().recordsPerSeedRow();
    return uses == null ? List.of() : List.of(grouped(uses) + " for each seed row");
  }

  private static List<String> shaping(Shaping shaping) {
    List<String> lines = new ArrayList<>();
    shaping
        .expand()
        .forEach(
            (name, list) -> lines.add(Words.fill("a row for each `{}` in {}", name, list.strip())));
    if (!shaping.messages().isEmpty()) {
      lines.add(
          "`messages`: "
              + String.join(", ", shaping.messages().stream().map(Shaping.Message::role).toList()));
    }
    shaping
        .splits()
        .forEach((name, share) ->
            lines.add(
                Words.fill(
                    "{}% for `{}`, by {}",
                    Columns.rounded(100 * share),
                    name,
                    Words.and(Words.quoted(shaping.splitBy())))));
    return lines;
  }

  private static List<String> rejects(ResolvedPlan plan) {
    Invocation invocation = plan.invocation().authored();
    List<String> lines = new ArrayList<>();
    if (invocation.maxRejected() != null) {
      lines.add(
          "up to "
              + Columns.rounded(100 * invocation.maxRejected())
              + "% of each shard, rounded up");
    }
    if (!plan.allDeployments().isEmpty() || plan.hostedModelProviders() != null) {
      switch (invocation.cutAnswers()) {
        case RETRY -> lines.add("for cut answers, after three tries, up to 10% of each shard");
        case REJECT -> lines.add("for cut answers, any number");
        case KEEP -> lines.add("none for cut answers: `plumb_cut` marks their rows");
        case null -> {}
      }
    }
    return lines;
  }

  private static List<String> memory(List<MemoryBudget> budgets) {
    return IntStream.range(0, Math.min(budgets.size(), MAX_DEPLOYMENTS))
        .mapToObj(d -> GpuMap.letter(d) + " " + budget(budgets.get(d)))
        .toList();
  }

  private static String budget(MemoryBudget budget) {
    return switch (budget) {
      case MemoryBudget.Unknown(String reason) -> "unknown: " + reason;
      case MemoryBudget.Estimate each ->
          Words.fill(
              "{}: of {}, weights {}, overhead {}, KV cache {} ({} for {} tokens)",
              each.verdict() == MemoryBudget.Verdict.UNLIKELY
                  ? "unlikely to start"
                  : each.verdict(),
              Words.gibibytes(each.budget()),
              gibibytesWithoutUnit(each.weights()),
              gibibytesWithoutUnit(each.overhead()),
              gibibytesWithoutUnit(Math.max(0, each.pool())),
              gibibytesWithoutUnit(each.request()),
              grouped(each.context()));
    };
  }

  private static String gibibytesWithoutUnit(long mebibytes) {
    return Words.gibibytes(mebibytes).replace(" GiB", "");
  }

  private static String cluster(ResolvedPlan plan) {
    String name = selection(plan.selectedProfile().selection());
    Platform platform = Platform.of(plan);
    JobOptions options = platform.optionsInUse(plan);
    StringJoiner text = new StringJoiner(", ", name + ": ", "").add(platform.name());
    BiConsumer<String, @Nullable Object> add =
        (option, value) -> {
          if (value != null) {
            text.add(option + " " + value);
          }
        };
    add.accept("partition", options.partition());
    add.accept("account", options.account());
    add.accept("QOS", options.qos());
    add.accept("constraint", options.constraint());
    add.accept("reservation", options.reservation());
    return text.toString();
  }

  private static String records(ResolvedPlan plan) {
    long total = plan.invocation().authored().numRecords();
    int shards = plan.shards().size();
    long first = plan.shards().getFirst().recordRange().length();
    long last = plan.shards().getLast().recordRange().length();
    String text = grouped(total) + " in " + count(shards, "shard");
    if (first != last) {
      long likeFirst = (total - last * shards) / (first - last);
      text +=
          ": "
              + grouped(likeFirst)
              + " of "
              + grouped(first)
              + " and "
              + grouped(shards - likeFirst)
              + " of "
              + grouped(last);
    } else if (shards > 1) {
      text += " of " + grouped(first);
    }
    Integer atOnce = plan.arrayTasks().maxConcurrent();
    int arrays = plan.queue() == null ? 1 : plan.queue().arrays().size();
    return text
        + (arrays > 1 ? ", in " + count(arrays, "array") : "")
        + (atOnce == null ? "" : ", " + grouped(atOnce) + " at a time");
  }

  private static String job(ResolvedPlan plan) {
    int gpus = plan.resolvedGpusPerNode();
    return count(plan.nodeCount(), "node")
        + (gpus == 0
            ? " without GPUs"
            : " with " + count(gpus, "GPU") + (plan.nodeCount() > 1 ? " each" : ""))
        + ", "
        + count(plan.client().authored().cpus(), "CPU")
        + " for the client, up to "
        + Words.duration(plan.submission().timeLimit().billedSeconds());
  }

  private static List<String> models(ResolvedPlan plan) {
    List<String> lines = new ArrayList<>();
    List<ResolvedDeployment> deployments = plan.deployments();
    for (int d = 0; d < Math.min(deployments.size(), MAX_DEPLOYMENTS); d++) {
      Deployment authored = deployments.get(d).authored();
      ResolvedTopology topology = deployments.get(d).topology();
      String size =
          topology.gpusPerReplica() == 0
              ? " on CPUs"
              : " of " + count(topology.gpusPerReplica(), "GPU");
      String revision = authored.revision() == null ? "" : "@" + authored.revision();
      lines.add(
          Words.fill(
              "{} {}: {}{}, {} ({})",
              GpuMap.letter(d),
              Words.and(authored.aliases()),
              authored.model(),
              revision,
              authored.resources().pool() == null
                  ? count(topology.replicaCount(), "replica") + size
                  : Words.fill(
                      "up to {}{} in the pool {}, {} at first",
                      count(topology.replicaCount(), "replica"),
                      size,
                      authored.resources().pool(),
                      deployments.get(d).firstReplicaCount()),
              ServerKind.of(authored.server()).type()));
    }
    if (deployments.size() > MAX_DEPLOYMENTS) {
      lines.add("and " + count(deployments.size() - MAX_DEPLOYMENTS, "more deployment"));
    }
    for (Deployment external : plan.externalDeployments()) {
      lines.add(
          Words.fill(
              "{}: {}, on external servers", Words.and(external.aliases()), external.model()));
    }
    if (plan.firstDeployments().size() < deployments.size()) {
      lines.add(
          "some models of a pool do not fit together, and take turns; the map shows the first");
    }
    List<String> hosted = plan.builder().externalModelAliases();
    // Aliases that no column uses have no provider in the plan.
    if (hosted != null && plan.hostedModelProviders() != null) {
      List<String> providers =
          plan.hostedModelProviders().stream()
              .map(provider -> provider.name() + " (" + provider.endpoint() + ")")
              .toList();
      lines.add(Words.fill("{}: hosted by {}", Words.and(hosted), Words.and(providers)));
    }
    return lines.isEmpty() ? List.of("none") : lines;
  }

  private static String cost(ResolvedPlan plan) {
    if (plan.resolvedGpusPerNode() == 0) {
      return "no GPU-hours";
    }
    String withRetries = hours(gpuHours(plan, plan.maxAttempts())) + " GPU-hours";
    return plan.maxAttempts() == 1
        ? withRetries + " with one attempt at each shard"
        : withRetries
            + " with "
            + plan.maxAttempts()
            + " attempts at each shard, "
            + hours(gpuHours(plan, 1))
            + " with one";
  }

  /** If each attempt uses its whole time limit. Rounded up. */
  private static BigDecimal gpuHours(ResolvedPlan plan, int attempts) {
    BigInteger seconds = plan.gpuSecondsPerAttempt().multiply(BigInteger.valueOf(attempts));
    return new BigDecimal(seconds).divide(BigDecimal.valueOf(3600), 1, RoundingMode.UP);
  }

  private static String hours(BigDecimal hours) {
    int tenths = hours.remainder(BigDecimal.ONE).movePointRight(1).intValue();
    return grouped(hours.toBigInteger()) + (tenths == 0 ? "" : "." + tenths);
  }

  private static String destination(ResolvedOutput output) {
    String format = output.format() == Output.FileFormat.PARQUET ? "Parquet" : "JSON Lines";
    return output.root()
        + " ("
        + count(output.partitions(), format + " file")
        + (output.layout() == Output.Layout.HUB ? " and a dataset card)" : ")");
  }
}
