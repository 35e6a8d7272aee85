package dev.plumbline.servers.vllm;

import static dev.plumbline.servers.vllm.VllmOption.Choices.oneOf;
import static dev.plumbline.servers.vllm.VllmOption.Choices.usuallyOneOf;
import static dev.plumbline.servers.vllm.VllmOption.Input.READS_FILE;
import static dev.plumbline.servers.vllm.VllmOption.Input.READS_FOLDER_OR_NAME;
import static dev.plumbline.servers.vllm.VllmOption.Input.READS_PLUGIN;
import static dev.plumbline.servers.vllm.VllmOption.Mark.CHANGES_CONFIG;
import static dev.plumbline.servers.vllm.VllmOption.Mark.CHANGES_TEMPLATE;
import static dev.plumbline.servers.vllm.VllmOption.Mark.CHANGES_WEIGHTS;
import static dev.plumbline.servers.vllm.VllmOption.Mark.FIXES_CACHE_SIZE;
import static dev.plumbline.servers.vllm.VllmOption.Mark.MEMORY_UNMEASURED;
import static dev.plumbline.servers.vllm.VllmOption.Mark.NEEDS_PINS;
import static dev.plumbline.servers.vllm.VllmOption.Mark.RESERVED;
import static dev.plumbline.servers.vllm.VllmOption.Mark.RETIRED;
import static dev.plumbline.servers.vllm.VllmOption.Value.INTEGER;
import static dev.plumbline.servers.vllm.VllmOption.Value.JSON;
import static dev.plumbline.servers.vllm.VllmOption.Value.JSON_OR_SHORTHAND;
import static dev.plumbline.servers.vllm.VllmOption.Value.LENGTH;
import static dev.plumbline.servers.vllm.VllmOption.Value.NUMBER;
import static dev.plumbline.servers.vllm.VllmOption.Value.SIZE;
import static dev.plumbline.servers.vllm.VllmOption.Value.SWITCH;
import static dev.plumbline.servers.vllm.VllmOption.Value.TEXT;
import static dev.plumbline.servers.vllm.VllmOption.Weights.ADAPTERS_BY_MODALITY;
import static dev.plumbline.servers.vllm.VllmOption.Weights.DRAFT;
import static dev.plumbline.servers.vllm.VllmOption.Weights.DRAFT_IN_JSON;
import static dev.plumbline.servers.vllm.VllmOption.Weights.NAMED_ADAPTERS;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.servers.vllm.VllmOption.SetBy;
import dev.plumbline.servers.vllm.VllmOption.ShortForm;
import dev.plumbline.servers.vllm.VllmOption.Trait;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The table of the options of {@code vllm serve}. {@link VllmOption} explains each trait. */
final class VllmOptions {
  /** The table has every option of this minor release. */
  static final int RELEASE = 36;

  private static final List<VllmOption> WITH_TRAITS =
      List.of(
          // An abbreviation is reported as the first of these that it matches.
          row("api-key", RESERVED),
          row("api-server-count", RESERVED, NEEDS_PINS),
          row("config", RESERVED),
          row("cpu-distributed-timeout-seconds", RESERVED),
          row("cp-kv-cache-interleave-size", RESERVED, NEEDS_PINS),
          row("cpunodebind", RESERVED),
          row("dcp-comm-backend", RESERVED, NEEDS_PINS),
          row("dcp-kv-cache-interleave-size", RESERVED, NEEDS_PINS),
          row("default-mm-loras", RESERVED, NEEDS_PINS, JSON, ADAPTERS_BY_MODALITY),
          row("distributed-executor-backend", RESERVED),
          row("distributed-init-address", RESERVED),
          row("ec-transfer-config", RESERVED),
          row("enable-elastic-ep", RESERVED),
          row(
              "enable-expert-parallel",
              RESERVED,
              new SetBy("`server.enable_expert_parallel`"),
              new ShortForm("-ep")),
          row("enable-lora", RESERVED, NEEDS_PINS, SWITCH, MEMORY_UNMEASURED),
          row("enable-ssl-refresh", RESERVED),
          row("grpc", RESERVED),
          row("headless", RESERVED),
          row("host", RESERVED),
          row("io-processor-plugin", RESERVED, new SetBy("`server.io_processor_plugin`")),
          row("kv-events-config", RESERVED),
          row("kv-transfer-config", RESERVED, NEEDS_PINS, JSON),
          row("logits-processors", RESERVED, NEEDS_PINS),
          row("lora-modules", RESERVED, NEEDS_PINS, TEXT, NAMED_ADAPTERS),
          row("master-addr", RESERVED),
          row("master-port", RESERVED),
          row("max-cpu-loras", RESERVED, NEEDS_PINS),
          row("max-loras", RESERVED, NEEDS_PINS, INTEGER),
          row("middleware", RESERVED, NEEDS_PINS),
          row("model", RESERVED, new SetBy("the deployment's `model`")),
          row("nnodes", RESERVED, new SetBy("`topology.nodes_per_replica`")),
          row("node-rank", RESERVED),
          row("no-data-parallel-external-lb", RESERVED),
          row("no-data-parallel-hybrid-lb", RESERVED),
          row("no-enable-elastic-ep", RESERVED),
          row("no-enable-expert-parallel", RESERVED),
          row("no-enable-lora", RESERVED, NEEDS_PINS),
          row("no-enable-ssl-refresh", RESERVED),
          row("no-numa-bind", RESERVED, NEEDS_PINS),
          row("physcpubind", RESERVED),
          row(
              "pipeline-parallel-size",
              RESERVED,
              new SetBy("`topology.nodes_per_replica`"),
              new ShortForm("-pp")),
          row("port", RESERVED),
          row("reasoning-parser-plugin", RESERVED, NEEDS_PINS, TEXT, READS_PLUGIN),
          row("root-path", RESERVED),
          row("served-model-name", RESERVED, new SetBy("the deployment's `served_model_name`")),
          row("spec-model", RESERVED, NEEDS_PINS, TEXT, DRAFT, MEMORY_UNMEASURED),
          row(
              "speculative-config",
              RESERVED,
              NEEDS_PINS,
              new ShortForm("-sc"),
              JSON,
              DRAFT_IN_JSON,
              MEMORY_UNMEASURED),
          row(
              "tensor-parallel-size",
              RESERVED,
              new SetBy("`topology.tensor_parallel`"),
              new ShortForm("-tp")),
          row("tool-parser-plugin", RESERVED, NEEDS_PINS, TEXT, READS_PLUGIN),
          row("uds", RESERVED),
          row("weight-transfer-config", RESERVED),
          row("worker-cls", RESERVED, NEEDS_PINS),
          row("worker-extension-cls", RESERVED, NEEDS_PINS),
          // These also belong to a reserved family, or set one key of a reserved option.
          row("data-parallel-size", NEEDS_PINS, new ShortForm("-dp"), CHANGES_WEIGHTS),
          row("decode-context-parallel-size", NEEDS_PINS, new ShortForm("-dcp"), MEMORY_UNMEASURED),
          row("numa-bind", NEEDS_PINS),
          row("numa-bind-cpus", NEEDS_PINS),
          row("numa-bind-nodes", NEEDS_PINS),
          row("speculative-config.model", NEEDS_PINS, DRAFT),
          row("cuda-graph-sizes", RETIRED),
          row("disable-log-requests", RETIRED),
          row("disable-mm-preprocessor-cache", RETIRED),
          row("enable-reasoning", RETIRED),
          row("kv-cache-memory", RETIRED, FIXES_CACHE_SIZE),
          row("max-num-partial-prefills", RETIRED),
          row("rope-scaling", RETIRED, JSON),
          row("speculative-model", RETIRED, MEMORY_UNMEASURED),
          row("swap-space", RETIRED, NUMBER),
          row("task", RETIRED, MEMORY_UNMEASURED),
          row("additional-config", JSON),
          row("async-scheduling", SWITCH),
          row("attention-config", JSON),
          row("block-size", INTEGER),
          row("chat-template", TEXT, READS_FILE, CHANGES_TEMPLATE),
          row("chat-template-content-format", oneOf("auto openai string")),
          row("code-revision", TEXT),
          row("compilation-config", JSON_OR_SHORTHAND),
          row("convert", MEMORY_UNMEASURED),
          row("cpu-offload-gb", NUMBER, CHANGES_WEIGHTS),
          row("default-chat-template-kwargs", JSON),
          row("disable-custom-all-reduce", SWITCH),
          row("disable-log-stats", SWITCH),
          row("disable-sliding-window", SWITCH),
          row("download-dir", TEXT),
          row("dtype", TEXT, oneOf("auto bfloat16 float float16 float32 half")),
          row("enable-auto-tool-choice", SWITCH),
          row("enable-chunked-prefill", SWITCH),
          row("enable-log-requests", SWITCH),
          row("enable-prefix-caching", SWITCH),
          row("enforce-eager", SWITCH),
          row("generation-config", TEXT, READS_FOLDER_OR_NAME),
          row("hf-config-path", TEXT, READS_FOLDER_OR_NAME, CHANGES_CONFIG),
          row("hf-overrides", JSON, CHANGES_CONFIG),
          row(
              "kv-cache-dtype",
              TEXT,
              usuallyOneOf("auto bfloat16 float16 fp8 fp8_ds_mla fp8_e4m3 fp8_e5m2 fp8_inc nvfp4")),
          row("kv-cache-memory-bytes", SIZE, FIXES_CACHE_SIZE),
          row("limit-mm-per-prompt", JSON_OR_SHORTHAND),
          row(
              "load-format",
              TEXT,
              usuallyOneOf(
                  "auto bitsandbytes dummy fastsafetensors gguf hf mistral npcache pt runai_streamer safetensors sharded_state tensorizer"),
              CHANGES_WEIGHTS),
          row("long-prefill-token-threshold", INTEGER),
          row("max-cudagraph-capture-size", INTEGER),
          row("max-log-len", INTEGER),
          row("max-logprobs", INTEGER),
          row("max-model-len", LENGTH),
          row("max-num-batched-tokens", SIZE),
          row("max-num-seqs", INTEGER),
          row("media-io-kwargs", JSON),
          row("mm-processor-cache-gb", NUMBER),
          row("mm-processor-kwargs", JSON),
          row("model-loader-extra-config", JSON),
          row("num-gpu-blocks-override", INTEGER, FIXES_CACHE_SIZE),
          row("offload-backend", CHANGES_WEIGHTS),
          row("offload-group-size", CHANGES_WEIGHTS),
          row("override-generation-config", JSON),
          row("pooler-config", JSON),
          row(
              "quantization",
              TEXT,
              usuallyOneOf(
                  "awq awq_marlin bitsandbytes compressed-tensors experts_int8 fp8 gguf gptq gptq_marlin modelopt modelopt_fp4 mxfp4 quark torchao")),
          row(
              "reasoning-parser",
              TEXT,
              usuallyOneOf(
                  "deepseek_r1 deepseek_v3 deepseek_v4 gemma4 glm45 glm47 granite kimi_k2 kimi_k3 minimax_m2 minimax_m3 mistral nemotron_v3 olmo3 openai_gptoss qwen3 qwen4 seed_oss")),
          row("runner", usuallyOneOf("auto draft generate pooling")),
          row("scheduling-policy", oneOf("fcfs priority")),
          row("seed", INTEGER),
          row("skip-tokenizer-init", SWITCH, CHANGES_TEMPLATE),
          row("spec-method", MEMORY_UNMEASURED),
          row("structured-outputs-config", JSON),
          row("tokenizer", TEXT, READS_FOLDER_OR_NAME, CHANGES_TEMPLATE),
          row(
              "tokenizer-mode",
              TEXT,
              usuallyOneOf("auto custom hf mistral slow"),
              CHANGES_TEMPLATE),
          row("tokenizer-revision", TEXT, CHANGES_TEMPLATE),
          row(
              "tool-call-parser",
              TEXT,
              usuallyOneOf(
                  "deepseek_v3 deepseek_v31 deepseek_v32 deepseek_v4 gemma4 glm45 glm47 granite granite4 hermes kimi_k2 kimi_k3 llama3_json llama4_json llama4_pythonic mistral openai pythonic qwen3_coder qwen3_json qwen3_xml xlam")),
          row("trust-remote-code", SWITCH),
          row("uvicorn-log-level", oneOf("critical debug error info trace warning")));

  /** The release's other options, of which only the spelling is known. */
  private static final String WITHOUT_TRAITS =
      """
      aggregate-engine-logging all2all-backend all2all-timeout-seconds allow-credentials
      allow-deprecated-quantization allowed-headers allowed-local-media-path allowed-media-domains
      allowed-methods allowed-origins anthropic-disabled-thinking-effort async-scheduling-depth
      attention-backend aux-output-config cache-aware-admission-threshold
      cache-aware-admission-window checkpoint-prepare-on-startup cohere-format
      cohere-is-reasoning-model collect-detailed-traces config-format cpu-offload-params
      cudagraph-capture-sizes cudagraph-metrics custom-histogram-buckets
      dbo-decode-token-threshold dbo-prefill-token-threshold dbo-schedule dcp-q-replicate
      device-ids device-memory-utilization diffusion-config disable-access-log-for-endpoints
      disable-chunked-mm-input disable-fastapi-docs disable-hybrid-kv-cache-manager
      disable-nccl-for-dp-synchronization disable-uvicorn-access-log dp-sync-interval
      ec-events-config ec-manager-config elastic-ep-max-dp-size enable-batch-sharded-sampling
      enable-cumem-allocator enable-dbo enable-ep-weight-filter enable-eplb
      enable-extensible-kv-cache enable-fault-tolerance enable-flash-late-interaction
      enable-flashinfer-autotune enable-force-include-usage enable-hc-sp
      enable-layerwise-nvtx-tracing enable-log-deltas enable-log-outputs
      enable-logging-iteration-details enable-lora-embedding-modules
      enable-mamba-cache-stochastic-rounding enable-mamba-shared-prefix-checkpoint
      enable-mfu-metrics enable-mixed-moe-lora-format enable-mm-embeds enable-moe-shared-loras
      enable-nccl-comm-suspend enable-offline-docs enable-per-request-metrics enable-prefill-hold
      enable-prompt-embeds enable-prompt-token-ids enable-prompt-tokens-details
      enable-request-id-headers enable-return-routed-experts enable-scale-out
      enable-server-load-tracking enable-shm-tensor-arena enable-sleep-mode
      enable-tokenizer-info-endpoint enable-tower-connector-lora enable-trace-replay
      encoder-cache-size endpoint-plugin-stop-timeout engram-config eplb-config
      exclude-tools-when-tool-choice-none expert-placement-strategy fail-on-environ-validation
      fault-tolerance-config fingerprint-mode fingerprint-value fully-sharded-loras
      gdn-prefill-backend gpu-memory-utilization grpc-port h11-max-header-count
      h11-max-incomplete-event-size help hf-token ignore-patterns interleave-mm-strings
      ir-op-priority jit-monitor-mode jit-monitor-verbose kda-decode-backend kda-prefill-backend
      kernel-config kv-cache-dtype-skip-layers kv-cache-metrics kv-cache-metrics-sample
      kv-offloading-backend kv-offloading-size kv-sharing-fast-prefill language-model-only
      linear-backend log-error-stack log-level logging-config logprobs-mode
      long-prefill-token-threshold-adaptive lora-dtype lora-split-k-reduction lora-target-modules
      mamba-backend mamba-block-size mamba-cache-dtype mamba-cache-philox-rounds
      mamba-prefill-backend mamba-ssm-cache-dtype mamba-ssu-algorithm masked-token-ids
      max-async-kv-loads-per-step max-expert-lora-rank max-lora-cls-labels max-lora-rank
      max-num-active-seqs max-num-inflight-kv-loads max-num-queued-reqs max-num-queued-tokens
      max-num-scheduled-tokens max-parallel-loading-workers max-tokenize-tokens
      mm-device-do-normalize mm-encoder-attn-backend mm-encoder-attn-dtype
      mm-encoder-fp8-scale-path mm-encoder-fp8-scale-save-every-wrap
      mm-encoder-fp8-scale-save-margin mm-encoder-fp8-scale-save-path mm-encoder-only
      mm-encoder-tp-mode mm-hasher-algorithm mm-ipc-gpu-memory-gb mm-processor-cache-type
      mm-processor-device mm-shm-cache-buffer-name mm-shm-cache-max-object-size-mb mm-tensor-ipc
      mm-tensor-refs-config model-class-overrides model-impl model-share-config moe-backend
      monokernel offload-num-in-group offload-params offload-prefetch-step optimization-level
      otlp-traces-endpoint per-request-spec-decode-metrics performance-mode
      pp-microbatch-min-tokens prefill-hold-max-wait prefill-hold-ttft-weight
      prefill-schedule-interval prefix-cache-retention-interval prefix-caching-hash-algo
      prefix-match-unit profiler-config pt-load-map-location quantization-config
      ray-workers-use-nsight reasoning-config reasoning-effort-map release-weight-page-cache
      renderer-num-workers replayssm-buffer-len response-role return-sampling-mask
      return-tokens-as-token-ids revision safetensors-load-strategy
      safetensors-prefetch-block-size safetensors-prefetch-num-threads scheduler-cls
      scheduler-reserve-full-isl show-hidden-metrics-for-version shuffle-safetensors-files
      shutdown-timeout skip-mm-profiling sleep-mode-backend sleep-mode-offload-cudagraph
      sleep-preserve-parameter-names sparse-indexer-topk-backend spec-tokens
      specialize-active-lora sse-keep-alive-interval stream-interval swa-bounded-replay
      tokens-only tool-server tool-strict-level trust-request-chat-template
      trust-request-mm-kwargs ubatch-size use-fp64-gumbel use-replayssm use-tqdm-on-load
      video-pruning-method video-pruning-rate watchdog-config watermark watermark-config
      """;

  /** Every option that starts with one of these is reserved. */
  private static final List<String> RESERVED_FAMILIES =
      List.of(
          "--api-server-",
          "--data-parallel-",
          "--decode-context-parallel-",
          "--distributed-",
          "--dp-supervisor-",
          "--master-",
          "--numa-",
          "--pipeline-parallel-",
          "--prefill-context-parallel-",
          "--ssl-",
          "--tensor-parallel-");

  private static final Map<String, VllmOption> BY_FLAG = byFlag();

  private VllmOptions() {}

  static Stream<VllmOption> all() {
    return BY_FLAG.values().stream();
  }

  /** An option that is not in the table has no traits. */
  static VllmOption get(String flag) {
    return requireNonNullElse(BY_FLAG.get(flag), new VllmOption(flag, List.of()));
  }

  /** The reserved option that this flag equals or abbreviates. vLLM accepts abbreviations. */
  static Optional<VllmOption> reserved(String flag) {
    if (flag.equals("--reasoning-parser")) {
      return Optional.empty(); // A separate option, not an abbreviation of the plugin option.
    }
    return RESERVED_FAMILIES.stream().anyMatch(flag::startsWith)
        ? Optional.of(get(flag))
        : all()
            .filter(option -> option.has(RESERVED) && option.flag().startsWith(flag))
            .findFirst();
  }

  private static Map<String, VllmOption> byFlag() {
    Map<String, VllmOption> table = new LinkedHashMap<>();
    Stream.concat(
            WITH_TRAITS.stream(), Stream.of(WITHOUT_TRAITS.split("\\s+")).map(VllmOptions::row))
        .forEach(option -> {
          if (table.put(option.flag(), option) != null) {
            throw new IllegalStateException(option.flag() + " is in the table twice");
          }
        });
    return table;
  }

  private static VllmOption row(String name, Trait... traits) {
    return new VllmOption("--" + name, List.of(traits));
  }
}
