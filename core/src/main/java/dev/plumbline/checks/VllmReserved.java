package dev.plumbline.checks;

import java.util.List;
import java.util.Optional;

/** The vLLM options and variables that the job sets itself, or that would break its guarantees. */
final class VllmReserved {
  private static final List<String> OPTIONS =
      words(
          """
          api-key api-server-count config cpu-distributed-timeout-seconds
          cp-kv-cache-interleave-size cpunodebind dcp-comm-backend dcp-kv-cache-interleave-size
          default-mm-loras distributed-executor-backend distributed-init-address ec-transfer-config
          enable-elastic-ep enable-expert-parallel enable-lora enable-ssl-refresh grpc headless host
          io-processor-plugin kv-events-config kv-transfer-config logits-processors lora-modules
          master-addr master-port max-cpu-loras max-loras middleware model nnodes node-rank
          no-data-parallel-external-lb no-data-parallel-hybrid-lb no-enable-elastic-ep
          no-enable-expert-parallel no-enable-lora no-enable-ssl-refresh no-numa-bind physcpubind
          pipeline-parallel-size port reasoning-parser-plugin root-path served-model-name spec-model
          speculative-config tensor-parallel-size tool-parser-plugin uds weight-transfer-config
          worker-cls worker-extension-cls
          """);
  private static final List<String> OPTION_FAMILIES =
      words(
          """
          api-server- data-parallel- decode-context-parallel- distributed- dp-supervisor- master-
          numa- pipeline-parallel- prefill-context-parallel- ssl- tensor-parallel-
          """);
  private static final List<String> VARIABLES =
      words(
          """
          CACHE_ROOT CUDA_VISIBLE_DEVICES DP_GLOBAL DP_LOCAL ENABLE_EP GEN_WORKFLOW
          GLOBAL_REPLICA_COUNT GROUP_RANK HEAD_IP HEAD_NODE_NAME HF_HOME LOCAL_RANK LOCAL_WORLD_SIZE
          LOG_DIR MASTER_ADDR MASTER_PORT NODE_GROUP_COUNT NODE_RANK NVIDIA_VISIBLE_DEVICES
          PIPELINE_PARALLEL_SIZE PYTHON_EXEC RANK REPLICAS_PER_NODE_GROUP ROLE_RANK ROLE_WORLD_SIZE
          SCRATCH_ROOT SERVER_HTTP_PORT SERVICE_DP_RPC_PORT SERVICE_GPU_IDS SERVICE_HTTP_PORT_BASE
          SERVICE_MASTER_PORT_BASE TENSOR_PARALLEL_SIZE WORLD_SIZE VLLM_ALLOW_RUNTIME_LORA_UPDATING
          VLLM_API_KEY VLLM_CACHE_ROOT VLLM_DISTRIBUTED_TIMEOUT_SECONDS VLLM_HOST_IP
          VLLM_LEAD_BOOT_STANDOFF_SECONDS VLLM_MASTER_PORT_BASE VLLM_MODEL_REDIRECT_PATH VLLM_PLUGINS
          VLLM_PORT VLLM_RANK_LAUNCH_STAGGER_SECONDS VLLM_RPC_BASE_PATH
          """);
  private static final List<String> VARIABLE_FAMILIES =
      words("SLURM_ TORCHELASTIC_ VLLM_DP_ VLLM_LORA_ VLLM_MOONCAKE_ VLLM_NIXL_ VLLM_RAY_");

  /**
   * Reserved only under a lock without pins, as in data-designer-slurm. With pins, what they load
   * is pinned. They must be written in full, since the search for their files knows no
   * abbreviations.
   */
  private static final List<String> FREE_WITH_PINS =
      words(
          """
          api-server-count cp-kv-cache-interleave-size data-parallel-size dcp-comm-backend dcp-kv-cache-interleave-size
          decode-context-parallel-size default-mm-loras enable-lora kv-transfer-config logits-processors lora-modules
          max-cpu-loras max-loras middleware no-enable-lora no-numa-bind numa-bind numa-bind-cpus numa-bind-nodes
          reasoning-parser-plugin spec-model speculative-config tool-parser-plugin worker-cls worker-extension-cls
          VLLM_PLUGINS
          """);

  private VllmReserved() {}

  static boolean isFreeWithPins(String name) {
    return FREE_WITH_PINS.contains(name);
  }

  /**
   * The reserved option that this name equals or abbreviates. vLLM's parser accepts abbreviations.
   */
  static Optional<String> option(String name) {
    if (name.equals("reasoning-parser")) {
      return Optional.empty(); // A separate option, not an abbreviation of the plugin option.
    }
    return OPTION_FAMILIES.stream().anyMatch(name::startsWith)
        ? Optional.of(name)
        : OPTIONS.stream().filter(option -> option.startsWith(name)).findFirst();
  }

  static boolean isVariable(String name) {
    return VARIABLES.contains(name) || VARIABLE_FAMILIES.stream().anyMatch(name::startsWith);
  }

  static String advice(String option) {
    return switch (option) {
      case "tensor-parallel-size" -> "set `topology.tensor_parallel` instead";
      case "pipeline-parallel-size", "nnodes" -> "set `topology.nodes_per_replica` instead";
      case "model" -> "set the deployment's `model` instead";
      case "served-model-name" -> "set the deployment's `served_model_name` instead";
      case "enable-expert-parallel" -> "set `server.enable_expert_parallel` instead";
      case "io-processor-plugin" -> "set `server.io_processor_plugin` instead";
      default ->
          isFreeWithPins(option)
              ? "write `--"
                  + option
                  + "` in full, and use a lock from `plumb lock`, which pins what it loads"
              : option.startsWith("data-parallel-")
                  ? "remove it: `--data-parallel-size` alone joins a node's replicas, and each node has servers of its own"
                  : "remove it: only the plan sets a server's placement and address";
    };
  }

  private static List<String> words(String text) {
    return List.of(text.strip().replace('\n', ' ').split(" ", -1));
  }
}
