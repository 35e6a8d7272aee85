package dev.plumbline.checks;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds options that vLLM does not have. The options change between releases, so an error needs a
 * likely misspelling, or the release that is listed here.
 */
final class VllmSpelling {
  private static final int KNOWN_RELEASE = 36;

  /** The options of {@code vllm serve} 0.36, without those in {@link VllmReserved}. */
  private static final List<String> OPTIONS =
      Stream.of(
              """
              additional-config aggregate-engine-logging all2all-backend all2all-timeout-seconds
              allow-credentials allow-deprecated-quantization allowed-headers allowed-local-media-path
              allowed-media-domains allowed-methods allowed-origins anthropic-disabled-thinking-effort
              async-scheduling async-scheduling-depth attention-backend attention-config
              aux-output-config block-size cache-aware-admission-threshold cache-aware-admission-window
              chat-template chat-template-content-format checkpoint-prepare-on-startup code-revision
              cohere-format cohere-is-reasoning-model collect-detailed-traces compilation-config
              config-format convert cpu-offload-gb cpu-offload-params cudagraph-capture-sizes
              cudagraph-metrics custom-histogram-buckets dbo-decode-token-threshold
              dbo-prefill-token-threshold dbo-schedule dcp-q-replicate default-chat-template-kwargs
              device-ids device-memory-utilization diffusion-config disable-access-log-for-endpoints
              disable-chunked-mm-input disable-custom-all-reduce disable-fastapi-docs
              disable-hybrid-kv-cache-manager disable-log-stats disable-nccl-for-dp-synchronization
              disable-sliding-window disable-uvicorn-access-log download-dir dp-sync-interval dtype
              ec-events-config ec-manager-config elastic-ep-max-dp-size enable-auto-tool-choice
              enable-batch-sharded-sampling enable-chunked-prefill enable-cumem-allocator enable-dbo
              enable-ep-weight-filter enable-eplb enable-extensible-kv-cache enable-fault-tolerance
              enable-flash-late-interaction enable-flashinfer-autotune enable-force-include-usage
              enable-hc-sp enable-layerwise-nvtx-tracing enable-log-deltas enable-log-outputs
              enable-log-requests enable-logging-iteration-details enable-lora-embedding-modules
              enable-mamba-cache-stochastic-rounding enable-mamba-shared-prefix-checkpoint
              enable-mfu-metrics enable-mixed-moe-lora-format enable-mm-embeds enable-moe-shared-loras
              enable-nccl-comm-suspend enable-offline-docs enable-per-request-metrics
              enable-prefill-hold enable-prefix-caching enable-prompt-embeds enable-prompt-token-ids
              enable-prompt-tokens-details enable-request-id-headers enable-return-routed-experts
              enable-scale-out enable-server-load-tracking enable-shm-tensor-arena enable-sleep-mode
              enable-tokenizer-info-endpoint enable-tower-connector-lora enable-trace-replay
              encoder-cache-size endpoint-plugin-stop-timeout enforce-eager engram-config eplb-config
              exclude-tools-when-tool-choice-none expert-placement-strategy fail-on-environ-validation
              fault-tolerance-config fingerprint-mode fingerprint-value fully-sharded-loras
              gdn-prefill-backend generation-config gpu-memory-utilization grpc-port
              h11-max-header-count h11-max-incomplete-event-size help hf-config-path hf-overrides
              hf-token ignore-patterns interleave-mm-strings ir-op-priority jit-monitor-mode
              jit-monitor-verbose kda-decode-backend kda-prefill-backend kernel-config kv-cache-dtype
              kv-cache-dtype-skip-layers kv-cache-memory-bytes kv-cache-metrics kv-cache-metrics-sample
              kv-offloading-backend kv-offloading-size kv-sharing-fast-prefill language-model-only
              limit-mm-per-prompt linear-backend load-format log-error-stack log-level logging-config
              logprobs-mode long-prefill-token-threshold long-prefill-token-threshold-adaptive
              lora-dtype lora-split-k-reduction lora-target-modules mamba-backend mamba-block-size
              mamba-cache-dtype mamba-cache-philox-rounds mamba-prefill-backend mamba-ssm-cache-dtype
              mamba-ssu-algorithm masked-token-ids max-async-kv-loads-per-step
              max-cudagraph-capture-size max-expert-lora-rank max-log-len max-logprobs
              max-lora-cls-labels max-lora-rank max-model-len max-num-active-seqs max-num-batched-tokens
              max-num-inflight-kv-loads max-num-queued-reqs max-num-queued-tokens
              max-num-scheduled-tokens max-num-seqs max-parallel-loading-workers max-tokenize-tokens
              media-io-kwargs mm-device-do-normalize mm-encoder-attn-backend mm-encoder-attn-dtype
              mm-encoder-fp8-scale-path mm-encoder-fp8-scale-save-every-wrap
              mm-encoder-fp8-scale-save-margin mm-encoder-fp8-scale-save-path mm-encoder-only
              mm-encoder-tp-mode mm-hasher-algorithm mm-ipc-gpu-memory-gb mm-processor-cache-gb
              mm-processor-cache-type mm-processor-device mm-processor-kwargs mm-shm-cache-buffer-name
              mm-shm-cache-max-object-size-mb mm-tensor-ipc mm-tensor-refs-config model-class-overrides
              model-impl model-loader-extra-config model-share-config moe-backend monokernel
              num-gpu-blocks-override offload-backend offload-group-size offload-num-in-group
              offload-params offload-prefetch-step optimization-level otlp-traces-endpoint
              override-generation-config per-request-spec-decode-metrics performance-mode pooler-config
              pp-microbatch-min-tokens prefill-hold-max-wait prefill-hold-ttft-weight
              prefill-schedule-interval prefix-cache-retention-interval prefix-caching-hash-algo
              prefix-match-unit profiler-config pt-load-map-location quantization quantization-config
              ray-workers-use-nsight reasoning-config reasoning-effort-map reasoning-parser
              release-weight-page-cache renderer-num-workers replayssm-buffer-len response-role
              return-sampling-mask return-tokens-as-token-ids revision runner safetensors-load-strategy
              safetensors-prefetch-block-size safetensors-prefetch-num-threads scheduler-cls
              scheduler-reserve-full-isl scheduling-policy seed show-hidden-metrics-for-version
              shuffle-safetensors-files shutdown-timeout skip-mm-profiling skip-tokenizer-init
              sleep-mode-backend sleep-mode-offload-cudagraph sleep-preserve-parameter-names
              sparse-indexer-topk-backend spec-method spec-tokens specialize-active-lora
              sse-keep-alive-interval stream-interval structured-outputs-config swa-bounded-replay
              tokenizer tokenizer-mode tokenizer-revision tokens-only tool-call-parser tool-server
              tool-strict-level trust-remote-code trust-request-chat-template trust-request-mm-kwargs
              ubatch-size use-fp64-gumbel use-replayssm use-tqdm-on-load uvicorn-log-level
              video-pruning-method video-pruning-rate watchdog-config watermark watermark-config
              """
                  .split("\\s+"))
          .map(name -> "--" + name)
          .toList();

  /** Options of earlier releases whose names are close to one of those. */
  private static final List<String> RETIRED =
      List.of(
          "--disable-log-requests",
          "--disable-mm-preprocessor-cache",
          "--enable-reasoning",
          "--kv-cache-memory",
          "--max-num-partial-prefills",
          "--cuda-graph-sizes",
          "--speculative-model",
          "--task");

  private VllmSpelling() {}

  /** {@code minor} is the server's release, where that is known. */
  static void check(Located<Deployment> deployment, @Nullable Integer minor, Findings findings) {
    for (Located<String> item : ExtraArguments.of(deployment)) {
      String flag =
          Server.flagOf(item.value()).replaceFirst("^--no-", "--").replaceFirst("\\..*", "");
      // vLLM accepts a prefix of an option's name.
      if (!flag.startsWith("--")
          || VllmReserved.isFreeWithPins(flag.substring(2))
          || OPTIONS.stream().anyMatch(known -> known.startsWith(flag))) {
        continue;
      }
      Optional<String> meant = Spelling.closest(flag, OPTIONS).filter(_ -> !RETIRED.contains(flag));
      if (meant.isPresent()) {
        findings
            .report(Code.VLLM_ARG_MISSPELT, item.place(), "`{}` looks like a misspelt option", flag)
            .help("did you mean `{}`?", meant.get());
      } else if (minor == null || minor >= KNOWN_RELEASE) {
        findings
            .report(
                minor != null && minor == KNOWN_RELEASE
                    ? Code.VLLM_ARG_MISSPELT
                    : Code.VLLM_ARG_DOUBTFUL,
                item.place(),
                "vLLM 0.{} has no option `{}`",
                KNOWN_RELEASE,
                flag)
            .help("look it up in `vllm serve --help=all`: your release may differ");
      }
    }
  }
}
