package dev.plumbline.checks;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.List;

/**
 * Typos in the arguments that are given most often. vLLM has hundreds more, which change by
 * release.
 */
final class VllmSpelling {
  private static final List<String> COMMON =
      List.of(
          "--max-model-len",
          "--gpu-memory-utilization",
          "--max-num-seqs",
          "--max-num-batched-tokens",
          "--trust-remote-code",
          "--enforce-eager",
          "--quantization",
          "--kv-cache-dtype",
          "--enable-prefix-caching",
          "--enable-chunked-prefill",
          "--reasoning-parser",
          "--tool-call-parser",
          "--chat-template");
  private static final List<String> DTYPES =
      List.of("auto", "bfloat16", "float", "float16", "float32", "half");

  private VllmSpelling() {}

  static void check(Located<Deployment> deployment, Findings findings) {
    for (Located<String> item : ExtraArguments.of(deployment)) {
      String flag = Server.flagOf(item.value()).replaceFirst("^--no-", "--");
      // vLLM takes the start of an option for the whole.
      if (flag.startsWith("--") && COMMON.stream().noneMatch(known -> known.startsWith(flag))) {
        Spelling.closest(flag, COMMON)
            .ifPresent(meant ->
                findings
                    .report(
                        Code.VLLM_ARG_MISSPELT,
                        item.place(),
                        "`{}` looks like a misspelt option",
                        flag)
                    .help("did you mean `{}`?", meant));
      }
    }
    ExtraArguments.valueOf("--dtype", deployment)
        .filter(type -> !DTYPES.contains(type.value()))
        .ifPresent(type ->
            findings
                .report(Code.CHOICE, type.place(), "vLLM has no `--dtype` `{}`", type.value())
                .help("use {}", Words.or(Words.quoted(DTYPES))));
  }
}
