package dev.plumbline.servers.vllm;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.servers.vllm.VllmOption.Mark;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds options that vLLM does not have. The options change between releases, so an error needs a
 * likely misspelling, or the release that {@link VllmOptions} lists.
 */
final class VllmSpelling {
  /** The options that a user may write in the known release, in the order of their names. */
  private static final List<String> OPTIONS =
      VllmOptions.all()
          .filter(option ->
              !option.has(Mark.RESERVED)
                  && !option.has(Mark.NEEDS_PINS)
                  && !option.has(Mark.RETIRED))
          .map(VllmOption::flag)
          .sorted()
          .toList();

  private VllmSpelling() {}

  /** {@code minor} is the server's release, where that is known. */
  static void check(Located<Deployment> deployment, @Nullable Integer minor, Findings findings) {
    for (Located<String> item : ExtraArguments.of(deployment)) {
      String flag = VllmOption.baseOf(item.value()).replaceFirst("^--no-", "--");
      // vLLM accepts a prefix of an option's name.
      if (!flag.startsWith("--")
          || VllmOptions.get(flag).has(Mark.NEEDS_PINS)
          || OPTIONS.stream().anyMatch(known -> known.startsWith(flag))) {
        continue;
      }
      Optional<String> meant =
          Spelling.closest(flag, OPTIONS).filter(_ -> !VllmOptions.get(flag).has(Mark.RETIRED));
      if (meant.isPresent()) {
        findings
            .report(Code.VLLM_ARG_MISSPELT, item.place(), "`{}` looks like a misspelt option", flag)
            .help("did you mean `{}`?", meant.get());
      } else if (minor == null || minor >= VllmOptions.RELEASE) {
        findings
            .report(
                minor != null && minor == VllmOptions.RELEASE
                    ? Code.VLLM_ARG_MISSPELT
                    : Code.VLLM_ARG_DOUBTFUL,
                item.place(),
                "vLLM 0.{} has no option `{}`",
                VllmOptions.RELEASE,
                flag)
            .help("look it up in `vllm serve --help=all`: your release may differ");
      }
    }
  }
}
