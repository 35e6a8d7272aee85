package dev.plumbline.servers.vllm;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.Topology;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.servers.ServerRules;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Checks a vLLM server's adapters and data parallelism, and that its release can do what the plan
 * asks.
 */
record VllmExtensions(Located<Deployment> deployment, Findings findings) {
  /** {@code --nnodes} came with 0.11.1. */
  private static final Pattern BEFORE_SEVERAL_NODES =
      Pattern.compile("v?0\\.(?:[0-9]|10|11\\.0)(?!\\d).*");

  /** The earliest release that is known to seed each data-parallel rank differently. */
  private static final int SEEDS_EACH_RANK = 32;

  void check(ServerRules.NodeReplicas replicas, String release) {
    Server server = deployment.value().server();
    Place nodes = deployment.at("topology", "nodes_per_replica");
    if (deployment.value().topology().nodesPerReplica() > 1
        && BEFORE_SEVERAL_NODES.matcher(release).matches()) {
      findings
          .report(
              Code.VLLM_RELEASE,
              nodes,
              "a replica on several nodes needs vLLM 0.11.1 or later, and the image has {}",
              release)
          .beside(deployment.at("server", "image"), "this is the image")
          .help("add a newer image with `plumb image add`");
    }
    adapters(server);
    ExtraArguments.valueOf(VllmServer.DATA_PARALLEL, deployment)
        .filter(size -> !size.value().equals("1"))
        .ifPresent(size -> dataParallel(size, replicas, VllmText.minor(release).orElse(0)));
  }

  private void adapters(Server server) {
    Optional<Located<String>> modules = ExtraArguments.valueOf("--lora-modules", deployment);
    List<String> names =
        VllmInputs.models(server).stream()
            .flatMap(each -> Stream.ofNullable(each.adapter()))
            .toList();
    if (modules.isEmpty()) {
      return;
    }
    if (names.isEmpty() || server.option("--enable-lora").isEmpty()) {
      findings
          .report(
              Code.VLLM_ARG_VALUE,
              modules.get().place(),
              names.isEmpty()
                  ? "`--lora-modules` names no adapter"
                  : "`--lora-modules` needs `--enable-lora`")
          .help(
              "write `--enable-lora, --lora-modules, NAME=SOURCE`, where SOURCE is `owner/name` or a path that starts with `/` or `./`");
    } else if (!names.contains(deployment.value().servedModelName())) {
      findings
          .report(
              Code.VLLM_ARG_DOUBTFUL,
              modules.get().place(),
              "no request would use an adapter, since requests name the model below it")
          .given(deployment.at("served_model_name"))
          .help("set the deployment's `served_model_name` to {}", Words.or(Words.quoted(names)));
    }
  }

  private void dataParallel(Located<String> size, ServerRules.NodeReplicas replicas, int minor) {
    int ranks = new VllmServer().ranks(deployment.value().server());
    if (ranks == 1 || replicas.count() % ranks != 0) {
      findings
          .report(
              Code.VLLM_ARG_VALUE,
              size.place(),
              "`{}` joins whole replicas of one node, and a node has {}",
              VllmServer.DATA_PARALLEL,
              replicas.count())
          .given(deployment.at("topology"), replicas.gpus())
          .help(
              "use {}, or change `tensor_parallel`", Words.or(Topology.divisors(replicas.count())));
    } else if (minor < SEEDS_EACH_RANK) {
      findings
          .report(
              Code.ANSWERS_REPEAT,
              size.place(),
              "before vLLM 0.{}, data-parallel ranks may share one random seed, and then give equal prompts equal answers",
              SEEDS_EACH_RANK)
          .help(
              "use a newer image, or remove the option: separate replicas then fill the GPUs, each with its own seed");
    }
  }
}
