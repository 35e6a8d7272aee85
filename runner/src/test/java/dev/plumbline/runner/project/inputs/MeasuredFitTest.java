package dev.plumbline.runner.project.inputs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.fit.Fit;
import dev.plumbline.fit.Gpu;
import dev.plumbline.fit.ModelConfig;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.runner.system.Json;
import dev.plumbline.servers.ServerKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The estimate against start-ups of vLLM that others have logged. */
@Tag("real")
class MeasuredFitTest {
  static final Path MODELS = Path.of("../../shared/public/models");

  @Test
  void agreesWithPublicLogs() throws IOException {
    assumeTrue(
        Files.isDirectory(MODELS), "the logs are other people's, and not in this repository");
    List<CSVRecord> rows;
    try (var parser =
        CSVFormat.DEFAULT
            .builder()
            .setHeader()
            .get()
            .parse(Files.newBufferedReader(MODELS.resolve("measured.csv")))) {
      rows = parser.getRecords();
    }
    int flagged = 0;
    List<Double> misses = new ArrayList<>();
    for (CSVRecord row : rows) {
      Fit fit = fit(row);
      boolean isDoubted =
          fit.brokenBlock().isPresent()
              || (fit.budget() instanceof MemoryBudget.Estimate estimate
                  && estimate.verdict() != MemoryBudget.Verdict.FITS);
      if (row.get("outcome").equals("started")) {
        assertThat(fit.failure()).as(row.get("id")).isEmpty();
      } else if (fit.failure().isPresent() || isDoubted) {
        flagged++;
      }
      if (!row.get("kv_gib").isEmpty() && fit.budget() instanceof MemoryBudget.Estimate estimate) {
        misses.add(Math.abs(estimate.pool() / 1024.0 - Double.parseDouble(row.get("kv_gib"))));
        assertThat(misses.getLast()).as(row.get("id")).isLessThan(2);
      }
    }
    assertThat(flagged).isGreaterThanOrEqualTo(9);
    assertThat(misses).hasSizeGreaterThanOrEqualTo(44);
    System.out.printf(
        "fit: %d failures flagged; %s%n",
        flagged, misses.stream().mapToDouble(miss -> miss).summaryStatistics());
  }

  private static Fit fit(CSVRecord row) throws IOException {
    int size = Integer.parseInt(row.get("tp"));
    Node.Mapping config =
        (Node.Mapping)
            Json.parse(Files.readAllBytes(MODELS.resolve(row.get("config"), "config.json")))
                .orElseThrow();
    long bytes = checkpointBytes(row.get("config"));
    // These runs loaded other weights than the stored configuration describes.
    if (!row.get("config_match").equals("same") && !row.get("weights_gib").isEmpty()) {
      bytes = (long) (Double.parseDouble(row.get("weights_gib")) * size * Fit.GIB);
    }
    List<String> arguments =
        new ArrayList<>(
            Stream.of(row.get("other_args").split(" ", -1))
                .filter(word -> !word.isEmpty())
                .toList());
    Map.of(
            "utilization",
            "--gpu-memory-utilization",
            "max_model_len",
            "--max-model-len",
            "dtype",
            "--dtype",
            "quantization",
            "--quantization",
            "kv_cache_dtype",
            "--kv-cache-dtype")
        .forEach((column, flag) -> {
          if (!row.get(column).isEmpty()
              && (!column.equals("quantization") || row.get("config_match").equals("same"))) {
            arguments.add(flag + "=" + row.get(column));
          }
        });
    Gpu byName = Gpu.ofType(row.get("gpu")).orElse(null);
    Gpu gpu =
        row.get("gpu_gib").isEmpty()
            ? byName
            : new Gpu(
                Double.parseDouble(row.get("gpu_gib")),
                Double.parseDouble(row.get("gpu_gib")),
                byName != null && byName.isA100());
    Node deployment =
        Node.Mapping.EMPTY
            .with("model_alias", "a")
            .with("model", "a/b")
            .with(
                "server",
                Node.Mapping.EMPTY
                    .with("type", "vllm")
                    .with("extra_args", Node.of(arguments, Node::of))
                    .with(
                        "enable_expert_parallel",
                        Node.of(arguments.contains("--enable-expert-parallel"))));
    Server server =
        Json.bind(Deployment.SHAPE, Canonical.COMPACT.bytes(deployment)).orElseThrow().server();
    return new Fit(
        ModelConfig.read(config, bytes),
        ServerKind.of(server).memory(server, row.get("vllm")).orElseThrow(),
        gpu,
        size,
        Integer.parseInt(row.get("pp")));
  }

  static long checkpointBytes(String folder) throws IOException {
    Matcher row =
        Pattern.compile("\\| " + Pattern.quote(folder) + " \\|.*\\| (\\d+) \\|")
            .matcher(Files.readString(MODELS.resolve("SOURCES.md")));
    return row.find() ? Long.parseLong(row.group(1)) : 0;
  }
}
