package dev.plumbline.checks;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.fit.Vllm;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.text.SecretReference;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Checks the values of the most common options, as vLLM's parser reads them. */
final class VllmValues {
  private static final String INTEGER = "[-+]?\\d+(?:_\\d+)*";
  private static final String SIZE = INTEGER + "|\\d+[KMGT]|\\d+(?:\\.\\d+)?[kmgt]";

  /** {@code accepts} gets empty text for an option without a value. */
  private record Type(
      String expectation, String example, Predicate<String> accepts, List<String> options) {
    static Type of(String expectation, String example, String pattern, String... options) {
      return new Type(
          expectation, example, Pattern.compile(pattern).asMatchPredicate(), List.of(options));
    }
  }

  private static final List<Type> TYPES =
      List.of(
          Type.of("a whole number, or `auto`", "8192", SIZE + "|auto", Vllm.CONTEXT),
          Type.of(
              "a whole number",
              "8192",
              SIZE,
              "--max-num-batched-tokens",
              "--kv-cache-memory-bytes"),
          Type.of(
              "a whole number",
              "256",
              INTEGER,
              "--block-size",
              "--long-prefill-token-threshold",
              "--max-cudagraph-capture-size",
              "--max-log-len",
              "--max-logprobs",
              "--max-loras",
              "--max-num-seqs",
              "--num-gpu-blocks-override",
              "--seed"),
          Type.of(
              "a number without a unit",
              "16",
              "\\d+\\.?\\d*(?:[eE][-+]?\\d+)?|\\.\\d+",
              "--cpu-offload-gb",
              "--mm-processor-cache-gb",
              "--swap-space"),
          Type.of(
              "a value",
              "NAME",
              ".+",
              "--chat-template",
              "--code-revision",
              "--download-dir",
              "--dtype",
              "--generation-config",
              "--hf-config-path",
              "--kv-cache-dtype",
              "--load-format",
              "--quantization",
              "--reasoning-parser",
              "--reasoning-parser-plugin",
              "--tool-parser-plugin",
              "--lora-modules",
              "--spec-model",
              "--tokenizer",
              "--tokenizer-mode",
              "--tokenizer-revision",
              "--tool-call-parser"),
          new Type(
              "a JSON object",
              "'{\"key\": true}'",
              VllmValues::isJsonObject,
              List.of(
                  "--additional-config",
                  "--attention-config",
                  "--default-chat-template-kwargs",
                  "--hf-overrides",
                  "--media-io-kwargs",
                  "--mm-processor-kwargs",
                  "--model-loader-extra-config",
                  "--override-generation-config",
                  "--pooler-config",
                  "--rope-scaling",
                  "--speculative-config",
                  "--kv-transfer-config",
                  "--default-mm-loras",
                  "--structured-outputs-config")),
          // Older releases also take `image=2` and a level.
          new Type(
              "a JSON object",
              "'{\"key\": 1}'",
              value -> isJsonObject(value) || value.matches("[0-3]|\\w+=\\d+(?:,\\w+=\\d+)*"),
              List.of("--compilation-config", "--limit-mm-per-prompt")));

  private static final List<String> SWITCHES =
      List.of(
          "--async-scheduling",
          "--disable-custom-all-reduce",
          "--disable-log-stats",
          "--disable-sliding-window",
          "--enable-auto-tool-choice",
          "--enable-chunked-prefill",
          "--enable-log-requests",
          "--enable-lora",
          "--enable-prefix-caching",
          "--enforce-eager",
          "--skip-tokenizer-init",
          "--trust-remote-code");

  private static final Map<String, String> CHOICES =
      new TreeMap<>(
          Map.of(
              "--chat-template-content-format", "auto openai string",
              "--dtype", "auto bfloat16 float float16 float32 half",
              "--scheduling-policy", "fcfs priority",
              "--uvicorn-log-level", "critical debug error info trace warning"));

  /** New releases add choices, so only a likely misspelling is reported. */
  private static final Map<String, String> OPEN_CHOICES =
      new TreeMap<>(
          Map.of(
              "--kv-cache-dtype",
                  "auto bfloat16 float16 fp8 fp8_ds_mla fp8_e4m3 fp8_e5m2 fp8_inc nvfp4",
              "--load-format",
                  "auto bitsandbytes dummy fastsafetensors gguf hf mistral npcache pt runai_streamer safetensors sharded_state tensorizer",
              "--quantization",
                  "awq awq_marlin bitsandbytes compressed-tensors experts_int8 fp8 gguf gptq gptq_marlin modelopt modelopt_fp4 mxfp4 quark torchao",
              "--reasoning-parser",
                  "deepseek_r1 deepseek_v3 deepseek_v4 gemma4 glm45 glm47 granite kimi_k2 kimi_k3 minimax_m2 minimax_m3 mistral nemotron_v3 olmo3 openai_gptoss qwen3 qwen4 seed_oss",
              "--runner", "auto draft generate pooling",
              "--tokenizer-mode", "auto custom hf mistral slow",
              "--tool-call-parser",
                  "deepseek_v3 deepseek_v31 deepseek_v32 deepseek_v4 gemma4 glm45 glm47 granite granite4 hermes kimi_k2 kimi_k3 llama3_json llama4_json llama4_pythonic mistral openai pythonic qwen3_coder qwen3_json qwen3_xml xlam"));

  private VllmValues() {}

  static void check(Located<Deployment> deployment, Findings findings) {
    for (Type type : TYPES) {
      for (String option : type.options) {
        written(option, deployment)
            .filter(value -> !type.accepts.test(value.value()))
            .ifPresent(value ->
                findings
                    .report(
                        Code.VLLM_ARG_VALUE,
                        value.place(),
                        "`{}` needs {}",
                        option,
                        type.expectation)
                    .help("give it as the next item, as in `{}`", type.example));
      }
    }
    for (String option : SWITCHES) {
      written(option, deployment)
          .filter(value -> !value.value().isEmpty())
          .ifPresent(value ->
              findings
                  // Before release 0.9, this one took `true` or `false`.
                  .report(
                      option.equals("--enable-chunked-prefill")
                          ? Code.VLLM_ARG_DOUBTFUL
                          : Code.VLLM_ARG_VALUE,
                      value.place(),
                      "`{}` takes no value",
                      option)
                  .help(
                      "write it alone to turn it on, or as `--no-{}` to turn it off",
                      option.substring(2)));
    }
    CHOICES.forEach(
        (option, words) -> choice(option, List.of(words.split(" ", -1)), deployment, findings));
    OPEN_CHOICES.forEach((option, words) -> {
      // A plugin brings parsers of its own.
      if (written(option.replace("-call", "") + "-plugin", deployment).isEmpty()) {
        openChoice(option, List.of(words.split(" ", -1)), deployment, findings);
      }
    });
    together(deployment, findings);
  }

  private static void choice(
      String option, List<String> known, Located<Deployment> deployment, Findings findings) {
    written(option, deployment)
        .filter(value -> !known.contains(value.value()) && findings.isValid(value.place()))
        .ifPresent(value ->
            findings
                .report(Code.CHOICE, value.place(), "vLLM has no `{}` `{}`", option, value.value())
                .help("use {}", Words.or(Words.quoted(known))));
  }

  private static void openChoice(
      String option, List<String> known, Located<Deployment> deployment, Findings findings) {
    written(option, deployment)
        .filter(value -> !value.value().isEmpty() && !known.contains(value.value()))
        .ifPresent(value ->
            Spelling.closest(value.value(), known)
                .or(() ->
                    known.stream()
                        .filter(name -> name.startsWith(value.value().toLowerCase(Locale.ROOT)))
                        .findFirst())
                .ifPresent(meant ->
                    findings
                        .report(
                            mayBeNew(value.value(), meant)
                                ? Code.VLLM_ARG_DOUBTFUL
                                : Code.VLLM_ARG_MISSPELT,
                            value.place(),
                            "`{}` looks like a misspelt value of `{}`",
                            value.value(),
                            option)
                        .help("did you mean `{}`?", meant)));
  }

  /**
   * A name with another number, such as {@code glm46} beside {@code glm45}, may be that of a newer
   * model.
   */
  private static boolean mayBeNew(String written, String known) {
    String digits = written.replaceAll("[^0-9]", "");
    return !digits.isEmpty() && !digits.equals(known.replaceAll("[^0-9]", ""));
  }

  /** Checks for combinations of options that stop vLLM from starting. */
  private static void together(Located<Deployment> deployment, Findings findings) {
    if (written("--tool-call-parser", deployment).isEmpty()) {
      written("--enable-auto-tool-choice", deployment)
          .ifPresent(flag ->
              findings
                  .report(
                      Code.VLLM_ARG_VALUE,
                      flag.place(),
                      "`--enable-auto-tool-choice` needs `--tool-call-parser`")
                  .given(deployment.at("server", "extra_args"))
                  .help("add the parser that the model's card names"));
    }
    boolean chunks = written("--no-enable-chunked-prefill", deployment).isEmpty();
    for (String other :
        chunks ? List.of("--max-num-seqs") : List.of("--max-num-seqs", Vllm.CONTEXT)) {
      Optional<Long> least =
          written(other, deployment).flatMap(value -> Vllm.tokens(value.value()));
      written("--max-num-batched-tokens", deployment)
          .filter(batch ->
              Vllm.tokens(batch.value()).filter(tokens -> tokens < least.orElse(0L)).isPresent())
          .ifPresent(batch ->
              findings
                  .report(
                      Code.VLLM_ARG_VALUE,
                      batch.place(),
                      "`--max-num-batched-tokens` is less than `{}`",
                      other)
                  .help("raise it to {} or more", least.orElseThrow()));
    }
  }

  /** Skips a value that contains a secret, because that value is known only in the job. */
  private static Optional<Located<String>> written(String option, Located<Deployment> deployment) {
    return ExtraArguments.valueOf(option, deployment)
        .filter(value -> SecretReference.variablesIn(value.value()).isEmpty());
  }

  private static boolean isJsonObject(String text) {
    try {
      return JsonReader.read(Source.of("", text).bytes(), Limits.FILE) instanceof Node.Mapping;
    } catch (Malformed _) {
      return false;
    }
  }
}
