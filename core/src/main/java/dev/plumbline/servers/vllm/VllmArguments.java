package dev.plumbline.servers.vllm;

import dev.plumbline.config.Server;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import dev.plumbline.text.Characters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Checks that vLLM reads each item of {@code extra_args} as it is meant, and that none is reserved.
 */
final class VllmArguments {
  private static final Pattern FLAG = Pattern.compile("--[A-Za-z][A-Za-z0-9.-]*");
  private static final String TYPOGRAPHY = "‐‑–—−“”‘’„";

  /** What to write in place of each short option. */
  private static final Map<String, String> SHORT_OPTIONS =
      VllmOptions.all()
          .flatMap(option ->
              option
                  .trait(VllmOption.ShortForm.class)
                  .map(form ->
                      Map.entry(
                          form.flag(), keyInstead(option).orElse("write `" + option.flag() + "`")))
                  .stream())
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private VllmArguments() {}

  static void check(List<Located<String>> items, Findings findings) {
    Repeats flags =
        new Repeats(
            Code.VLLM_ARG_DUPLICATE,
            "the option",
            "keep one: vLLM would silently use the last",
            findings);

    for (int i = 0; i < items.size() && !findings.isFull(); i++) {
      String item = items.get(i).value();
      Place place = items.get(i).place();
      String flag = Server.flagOf(item);
      Optional<String> fault = formFault(item, flag);
      if (fault.isPresent()) {
        findings
            .report(
                Code.VLLM_ARG_FORM,
                place,
                SHORT_OPTIONS.containsKey(flag)
                    ? "a short option cannot be an extra argument"
                    : "vLLM would not read this item as one option or value")
            .help("{}", fault.get());
      } else if (flag.startsWith("--")) {
        if (!needsPins(flag)) {
          refuseIfReserved(flag, place, findings);
        }
        flags.see(flag.replaceFirst("^--no-", "--"), place);
      } else if (i == 0 || isComplete(items.get(i - 1).value())) {
        findings
            .report(Code.VLLM_ARG_STRAY, place, "this item is not an option, nor the value of one")
            .given(items.get(Math.max(0, i - 1)).place())
            .help("start an option with `--`; vLLM would take a bare word for a second model");
      }
    }
  }

  private static boolean isComplete(String item) {
    return item.startsWith("--") && item.contains("=");
  }

  private static Optional<String> formFault(String item, String flag) {
    if (!item.equals(Characters.strip(item))) {
      return Optional.of("remove the whitespace at its start or end");
    }
    if (TYPOGRAPHY.indexOf(item.charAt(0)) >= 0) {
      return Optional.of("type its dashes or quotes again: these are typographic characters");
    }
    String meant = SHORT_OPTIONS.get(Characters.firstWord(flag));
    if (meant != null) {
      return Optional.of(meant);
    }
    if (!flag.isEmpty() && (!flag.startsWith("-") || FLAG.matcher(flag).matches())) {
      return Optional.empty();
    }
    if (FLAG.matcher(Characters.firstWord(flag)).matches()) {
      return Optional.of("make the option and its value two items, or join them with `=`");
    }
    return Optional.of(
        VllmText.NUMBER.matcher(item).matches()
            ? "join a negative value to its option, as in `--option=-1`"
            : "write the long form of the option, as `--option` or `--option=value`");
  }

  static void withoutPins(List<Located<String>> items, Findings findings) {
    for (Located<String> item : items) {
      if (needsPins(item.value())) {
        refuseIfReserved(Server.flagOf(item.value()), item.place(), findings);
      }
    }
  }

  private static boolean needsPins(String argument) {
    return VllmOptions.get(VllmOption.baseOf(argument)).has(VllmOption.Mark.NEEDS_PINS);
  }

  private static void refuseIfReserved(String flag, Place place, Findings findings) {
    String base = VllmOption.baseOf(flag);
    VllmOptions.reserved(base)
        .ifPresent(option ->
            findings
                .report(
                    base.equals(flag) ? Code.VLLM_ARG_RESERVED : Code.VLLM_ARG_DOTTED,
                    place,
                    "{} cannot be an extra argument",
                    option.flag().equals(flag)
                        ? "`" + flag + "`"
                        : "`" + flag + "` sets `" + option.flag() + "`, which")
                .help("{}", keyInstead(option).orElseGet(() -> otherAdvice(option))));
  }

  private static Optional<String> keyInstead(VllmOption option) {
    return option.trait(VllmOption.SetBy.class).map(setBy -> "set " + setBy.key() + " instead");
  }

  private static String otherAdvice(VllmOption option) {
    if (option.has(VllmOption.Mark.NEEDS_PINS)) {
      return "write `"
          + option.flag()
          + "` in full, and use a lock from `plumb lock`, which pins what it loads";
    }
    return option.flag().startsWith("--data-parallel-")
        ? "remove it: `--data-parallel-size` alone joins a node's replicas, and each node has servers of its own"
        : "remove it: only the plan sets a server's placement and address";
  }
}
