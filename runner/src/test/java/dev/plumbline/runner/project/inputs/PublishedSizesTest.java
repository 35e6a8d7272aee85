package dev.plumbline.runner.project.inputs;

import static dev.plumbline.runner.project.inputs.MeasuredFitTest.MODELS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.document.Node;
import dev.plumbline.fit.Fit;
import dev.plumbline.fit.Gpu;
import dev.plumbline.fit.ModelConfig;
import dev.plumbline.fit.Throughput;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.runner.system.Json;
import dev.plumbline.servers.ServerKind;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The choice of {@code throughput} against the best sizes in datatrove's benchmark on H100s. */
class PublishedSizesTest {
  @ParameterizedTest
  @CsvSource({
    "qwen3-4b, 1",
    "qwen3-8b-fp8, 1",
    "qwen3-14b, 2",
    "qwen3-32b, 4",
    "qwen3-30b-a3b, 2",
    "gemma-3-27b, 2",
    "gpt-oss-20b, 1",
    "gpt-oss-120b, 2"
  })
  void choosesThePublishedBest(String folder, int best) throws IOException {
    assumeTrue(
        Files.isDirectory(MODELS), "the configs are other people's, and not in this repository");
    Node.Mapping config =
        (Node.Mapping)
            Json.parse(Files.readAllBytes(MODELS.resolve(folder).resolve("config.json")))
                .orElseThrow();
    // The benchmark ran this model at 16 bits.
    LockedModel model =
        ModelConfig.read(
            folder.endsWith("-fp8") ? config.without("quantization_config") : config,
            MeasuredFitTest.checkpointBytes(folder));

    assertThat(choice(model, "0.15.0", 256)).as("the benchmark's baseline").isEqualTo(best);
    assertThat(choice(model, "0.15.0", 1024)).as("vLLM's own limit").isEqualTo(best);
    assertThat(choice(model, "0.22.0", 1024)).as("a later vLLM").isEqualTo(best);
  }

  private static int choice(LockedModel model, String release, int requests) {
    String deployment =
        """
        {"model_alias": "a", "model": "a/b",
         "server": {"type": "vllm", "extra_args": ["--max-model-len=8192", "--max-num-seqs=%d"]}}
        """
            .formatted(requests);
    Server server = Json.bind(Deployment.SHAPE, deployment.getBytes(UTF_8)).orElseThrow().server();
    Fit fit =
        new Fit(
            model,
            ServerKind.of(server).memory(server, release).orElseThrow(),
            Gpu.ofType("h100_80gb").orElseThrow(),
            1,
            1);
    List<Integer> sizes =
        Stream.of(1, 2, 4, 8).filter(size -> fit.on(size).hasRoomToSpare()).toList();
    System.out.printf(
        "%s, %d layers, vLLM %s, %d requests: sizes %s cost %s microseconds%n",
        model.type(),
        model.shape().layers(),
        release,
        requests,
        sizes,
        sizes.stream()
            .map(size -> Math.round(1e6 * Throughput.of(fit.on(size)).orElseThrow().gpuSeconds()))
            .toList());
    return Throughput.fastest(fit, sizes);
  }
}
