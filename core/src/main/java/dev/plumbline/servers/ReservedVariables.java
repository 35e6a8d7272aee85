package dev.plumbline.servers;

import java.util.List;

/**
 * The variables that a run file may not give to a server. They apply to every type, because some
 * choose its GPUs, and because a command may start vLLM.
 */
public final class ReservedVariables {
  private static final List<String> NAMES =
      List.of(
          """
          CACHE_ROOT CUDA_VISIBLE_DEVICES DP_GLOBAL DP_LOCAL ENABLE_EP GEN_WORKFLOW
          GLOBAL_REPLICA_COUNT GROUP_RANK HEAD_IP HEAD_NODE_NAME HF_HOME LOCAL_RANK LOCAL_WORLD_SIZE
          LOG_DIR MASTER_ADDR MASTER_PORT NODE_GROUP_COUNT NODE_RANK NVIDIA_VISIBLE_DEVICES
          PIPELINE_PARALLEL_SIZE PYTHON_EXEC RANK REPLICAS_PER_NODE_GROUP ROLE_RANK ROLE_WORLD_SIZE
          SCRATCH_ROOT SERVER_HTTP_PORT SERVICE_DP_RPC_PORT SERVICE_GPU_IDS SERVICE_HTTP_PORT_BASE
          SERVICE_MASTER_PORT_BASE TENSOR_PARALLEL_SIZE WORLD_SIZE VLLM_ALLOW_RUNTIME_LORA_UPDATING
          VLLM_API_KEY VLLM_CACHE_ROOT VLLM_DISTRIBUTED_TIMEOUT_SECONDS VLLM_HOST_IP
          VLLM_LEAD_BOOT_STANDOFF_SECONDS VLLM_MASTER_PORT_BASE VLLM_MODEL_REDIRECT_PATH
          VLLM_PORT VLLM_RANK_LAUNCH_STAGGER_SECONDS VLLM_RPC_BASE_PATH
          """
              .split("\\s+"));
  private static final List<String> PREFIXES =
      List.of(
          "SLURM_",
          "TORCHELASTIC_",
          "VLLM_DP_",
          "VLLM_LORA_",
          "VLLM_MOONCAKE_",
          "VLLM_NIXL_",
          "VLLM_RAY_");

  private ReservedVariables() {}

  public static boolean isReserved(String name) {
    return NAMES.contains(name) || PREFIXES.stream().anyMatch(name::startsWith);
  }

  /** Whether it is reserved under a lock without pins, as in data-designer-slurm. */
  public static boolean needsPins(String name) {
    return name.equals("VLLM_PLUGINS");
  }
}
