package dev.plumbline.servers.vllm;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.servers.Arguments;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.text.SecretReference;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** Checks the values of the most common options, as vLLM's parser reads them. */
final class VllmValues {
  private static final String INTEGER = "[-+]?\\d+(?:_\\d+)*";
  private static final String SIZE = INTEGER + "|\\d+[KMGT]|\\d+(?:\\.\\d+)?[kmgt]";

  /** {@code accepts} gets empty text for an option without a value. */
  private record Form(String expectation, String example, Predicate<String> accepts) {
    static Form of(String expectation, String example, String pattern) {
      return new Form(expectation, example, text -> text.matches(pattern));
    }
  }

  private VllmValues() {}

  static void check(Located<Deployment> deployment, Findings findings) {
    memoryShare(deployment, findings);
    VllmOptions.all()
        .forEach(option -> {
          String flag = option.flag();
          option
              .trait(VllmOption.Value.class)
              .ifPresent(type ->
                  written(flag, deployment).ifPresent(value -> value(flag, type, value, findings)));
          option
              .trait(VllmOption.Choices.class)
              .ifPresent(choices -> {
                if (choices.isComplete()) {
                  choice(flag, choices.known(), deployment, findings);
                } else if (written(flag.replace("-call", "") + "-plugin", deployment).isEmpty()) {
                  // A plugin would bring parsers of its own.
                  openChoice(flag, choices.known(), deployment, findings);
                }
              });
        });
    together(deployment, findings);
  }

  private static void value(
      String flag, VllmOption.Value type, Located<String> value, Findings findings) {
    Form form = formOf(type);
    if (form.accepts.test(value.value())) {
      return;
    }
    if (type == VllmOption.Value.SWITCH) {
      findings
          // Before release 0.9, this one took `true` or `false`.
          .report(
              flag.equals("--enable-chunked-prefill")
                  ? Code.VLLM_ARG_DOUBTFUL
                  : Code.VLLM_ARG_VALUE,
              value.place(),
              "`{}` takes {}",
              flag,
              form.expectation)
          .help("write it alone to turn it on, or as `--no-{}` to turn it off", flag.substring(2));
    } else {
      findings
          .report(Code.VLLM_ARG_VALUE, value.place(), "`{}` needs {}", flag, form.expectation)
          .help("give it as the next item, as in `{}`", form.example);
    }
  }

  private static Form formOf(VllmOption.Value type) {
    return switch (type) {
      case SWITCH -> Form.of("no value", "", "");
      case LENGTH -> Form.of("a whole number, or `auto`", "8192", SIZE + "|auto");
      case SIZE -> Form.of("a whole number", "8192", SIZE);
      case INTEGER -> Form.of("a whole number", "256", INTEGER);
      case NUMBER ->
          Form.of("a number without a unit", "16", "\\d+\\.?\\d*(?:[eE][-+]?\\d+)?|\\.\\d+");
      case TEXT -> Form.of("a value", "NAME", ".+");
      case JSON ->
          new Form(
              "a JSON object", "'{\"key\": true}'", text -> VllmText.jsonObject(text).isPresent());
      case JSON_OR_SHORTHAND ->
          new Form(
              "a JSON object",
              "'{\"key\": 1}'",
              text ->
                  VllmText.jsonObject(text).isPresent()
                      || text.matches("[0-3]|\\w+=\\d+(?:,\\w+=\\d+)*"));
    };
  }

  private static void memoryShare(Located<Deployment> deployment, Findings findings) {
    ExtraArguments.valueOf(VllmServer.MEMORY_SHARE, deployment)
        .filter(value -> VllmText.share(value.value()).isEmpty())
        .ifPresent(value ->
            findings
                .report(
                    Code.GPU_MEMORY,
                    value.place(),
                    "`{}` must be above 0 and at most 1",
                    VllmServer.MEMORY_SHARE)
                .help("give a fraction and not a percentage, as in `0.9`"));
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
        chunks
            ? List.of(VllmServer.MAX_REQUESTS)
            : List.of(VllmServer.MAX_REQUESTS, VllmServer.CONTEXT)) {
      Optional<Long> least =
          written(other, deployment).flatMap(value -> Arguments.tokens(value.value()));
      written("--max-num-batched-tokens", deployment)
          .filter(batch ->
              Arguments.tokens(batch.value())
                  .filter(tokens -> tokens < least.orElse(0L))
                  .isPresent())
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
}
