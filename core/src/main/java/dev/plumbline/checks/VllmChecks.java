package dev.plumbline.checks;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.fit.Vllm;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The arguments and variables that a run file may give vLLM. */
final class VllmChecks {
  private static final Pattern FLAG = Pattern.compile("--[A-Za-z][A-Za-z0-9.-]*");
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?");

  private static final String TYPOGRAPHY = "‐‑–—−“”‘’„";

  private static final double DEFAULT_MEMORY_SHARE = 0.9;

  private static final Map<String, String> SHORT_OPTIONS =
      Map.of(
          "-dp",
          "write `--data-parallel-size`",
          "-tp",
          "set `topology.tensor_parallel` instead",
          "-pp",
          "set `topology.nodes_per_replica` instead",
          "-ep",
          "set `server.enable_expert_parallel` instead",
          "-dcp",
          "write `--decode-context-parallel-size`",
          "-sc",
          "write `--speculative-config`");

  private VllmChecks() {}

  static void check(Intent intent, Findings findings) {
    Map<String, Place> models =
        intent.builder() == null ? Map.of() : intent.builder().modelsByAlias();
    for (Located<Deployment> deployment : intent.deployments()) {
      environment(deployment, Predicate.not(VllmReserved::isFreeWithPins), findings);
      if (deployment.value().server().type() == ServerType.VLLM
          && findings.isValid(deployment.at("server", "type"))) {
        arguments(ExtraArguments.of(deployment), findings);
        memory(deployment, findings);
        VllmValues.check(deployment, findings);
        tools(deployment, intent, findings);
        Place model = models.get(deployment.value().modelAlias());
        if (model != null) {
          context(deployment, model.at("inference_parameters", "max_tokens"), findings);
        }
      }
    }
  }

  /** A lock without pins could not pin what these options and variables load. */
  static void withoutPins(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      environment(deployment, VllmReserved::isFreeWithPins, findings);
      if (deployment.value().server().type() == ServerType.VLLM) {
        ExtraArguments.of(deployment).stream()
            .filter(item -> item.value().startsWith("--"))
            .forEach(item ->
                reserved(
                    Server.flagOf(item.value()),
                    VllmReserved::isFreeWithPins,
                    item.place(),
                    findings));
      }
    }
  }

  /** The fraction of each GPU's memory that the server uses; zero if that is not known. */
  static BigDecimal memoryShare(Located<Deployment> deployment) {
    if (deployment.value().server().type() != ServerType.VLLM) {
      return BigDecimal.ZERO;
    }
    return BigDecimal.valueOf(
        ExtraArguments.valueOf(Vllm.UTILIZATION, deployment)
            .map(value -> Vllm.share(value.value()).orElse(0.0))
            .orElse(DEFAULT_MEMORY_SHARE));
  }

  /** Applies to every type of server, because some of the reserved variables choose its GPUs. */
  private static void environment(
      Located<Deployment> deployment, Predicate<String> among, Findings findings) {
    for (String name : deployment.value().server().environment().keySet()) {
      if (VllmReserved.isVariable(name) && among.test(name)) {
        findings
            .report(
                Code.VLLM_ENV_RESERVED,
                deployment.at("server", "environment", name),
                "`{}` is set by the job itself",
                name)
            .atKey()
            .help("remove it: GPUs, ranks, addresses and caches follow from the plan");
      }
    }
  }

  private static void arguments(List<Located<String>> items, Findings findings) {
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
        reserved(flag, Predicate.not(VllmReserved::isFreeWithPins), place, findings);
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
        NUMBER.matcher(item).matches()
            ? "join a negative value to its option, as in `--option=-1`"
            : "write the long form of the option, as `--option` or `--option=value`");
  }

  private static void reserved(
      String flag, Predicate<String> among, Place place, Findings findings) {
    String name = flag.substring(2);
    String base = name.contains(".") ? name.substring(0, name.indexOf('.')) : name;
    Optional<String> reserved = VllmReserved.option(base);
    if (reserved.isPresent() && among.test(base)) {
      String subject =
          reserved.get().equals(name)
              ? "`" + flag + "`"
              : "`" + flag + "` sets `--" + reserved.get() + "`, which";
      findings
          .report(
              base.equals(name) ? Code.VLLM_ARG_RESERVED : Code.VLLM_ARG_DOTTED,
              place,
              "{} cannot be an extra argument",
              subject)
          .help("{}", VllmReserved.advice(reserved.get()));
    }
  }

  private static void memory(Located<Deployment> deployment, Findings findings) {
    ExtraArguments.valueOf(Vllm.UTILIZATION, deployment)
        .filter(value -> Vllm.share(value.value()).isEmpty())
        .ifPresent(value ->
            findings
                .report(
                    Code.GPU_MEMORY,
                    value.place(),
                    "`{}` must be above 0 and at most 1",
                    Vllm.UTILIZATION)
                .help("give a fraction and not a percentage, as in `0.9`"));
  }

  /**
   * vLLM answers a request that offers tools with status 400, unless automatic tool choice is on.
   */
  private static void tools(Located<Deployment> deployment, Intent intent, Findings findings) {
    if (intent.builder() == null
        || deployment.value().server().option("--enable-auto-tool-choice").isPresent()) {
      return;
    }
    intent.builder().columns().items().stream()
        .filter(column ->
            column.at("tool_alias").isSet()
                && column.at("model_alias").spelling().equals(deployment.value().modelAlias()))
        .findFirst()
        .ifPresent(column ->
            findings
                .report(
                    Code.TOOLS_NOT_ENABLED,
                    deployment.at("server", "extra_args"),
                    "this server is offered tools, and has no `--enable-auto-tool-choice`")
                .beside(column.at("tool_alias"), "this column offers them")
                .given(deployment.at("server", "extra_args"))
                .help(
                    "add that option, and `--tool-call-parser` with the parser that the model's card names"));
  }

  private static void context(Located<Deployment> deployment, Place maxTokens, Findings findings) {
    Located<String> length = ExtraArguments.valueOf(Vllm.CONTEXT, deployment).orElse(null);
    if (length == null) {
      return;
    }

    if (Vllm.tokens(length.value())
        .filter(context -> fillsContext(maxTokens, context))
        .isPresent()) {
      findings
          .report(
              Code.CONTEXT_LENGTH,
              maxTokens,
              "`max_tokens` {} leaves no room for a prompt in a context of {} tokens",
              maxTokens.spelling(),
              length.value())
          .beside(length.place(), "`--max-model-len` sets the context")
          .given(deployment.at("model_alias"))
          .help("lower `max_tokens`, or raise `--max-model-len` to hold both prompt and answer");
    }
  }

  static boolean fillsContext(Place maxTokens, long context) {
    return Builder.wholeNumber(maxTokens).filter(tokens -> tokens >= context).isPresent();
  }
}
