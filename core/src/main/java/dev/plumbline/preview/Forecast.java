package dev.plumbline.preview;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.keep.Yield;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.text.Words;
import dev.plumbline.wire.AnswerSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/**
 * What the answers for a few records say about the whole run.
 *
 * @param records how many it will make, which with a target may be less than its budget
 * @param budget the {@code num_records} that is likely to give {@code keep.rows}, if that can be
 *     said
 */
public record Forecast(
    long records,
    long rows,
    OptionalLong budget,
    long requests,
    long promptTokens,
    long outputTokens,
    List<RunWarnings.Warning> warnings) {
  /** A whole run has longer answers than the longest of a few. */
  private static final double CLOSE_TO_LIMIT = 0.8;

  private static final Pattern ABOUT_CONTEXT =
      Pattern.compile("(?i)context|max_model_len|too long|too large");

  /** {@code tried} is the number of records that the preview has tried. */
  public static Forecast of(PlannedWork run, int tried, PreviewReply reply) {
    long most = run.plan().records().length();
    Long target = run.plan().keep().rows();
    Yield yield =
        new Yield(tried - reply.rejects().size() - Ranges.count(reply.removed().records()), tried);
    OptionalLong budget = target == null ? OptionalLong.empty() : yield.budgetFor(target);
    long records =
        target == null || yield.passed() == 0
            ? most
            : Math.min(most, Math.round((double) target * tried / yield.passed()));
    long rows =
        Math.min(
            requireNonNullElse(target, most), Math.round((double) most * yield.passed() / tried));
    ToLongFunction<ToLongFunction<AnswerSize>> whole =
        amount ->
            Math.round((double) reply.answers().stream().mapToLong(amount).sum() / tried * records);
    List<RunWarnings.Warning> warnings = new ArrayList<>();
    Builder.byName(run.builder().columns(), "name")
        .forEach((name, column) -> {
          String alias = column.at("model_alias").spelling();
          new Sizes(
                  name,
                  reply.answers().stream().filter(each -> each.column().equals(name)).toList(),
                  run.builder().maxTokens(alias),
                  contextOf(run.plan(), alias))
              .warning(reply.rejects())
              .ifPresent(warnings::add);
        });
    if (reply.rejects().size()
        > run.plan()
            .allowedRejects(new RecordRange(0, tried))
            .with(reply.rejects().stream().filter(Reject::isCut).count())) {
      warnings.add(
          new RunWarnings.Warning(
              "failing_records",
              Words.fill(
                  "{} of {} failed for good, and so would fail the run; mend the cause, or allow for them with `invocation.max_rejected`",
                  reply.rejects().size(),
                  Words.count(tried, "record"))));
    }
    if (!reply.removed().equals(Filtered.NONE) && rows < requireNonNullElse(target, 1L)) {
      warnings.add(
          new RunWarnings.Warning(
              "yield",
              Words.fill(
                  "{} of {} passed, and at that rate {} give {}; preview more records with `--rows`, and then loosen a rule or raise `num_records`",
                  yield.passed(),
                  Words.count(tried, "record"),
                  Words.count(most, "record"),
                  Words.count(rows, "row"))));
    }
    return new Forecast(
        records,
        rows,
        budget,
        whole.applyAsLong(_ -> 1),
        whole.applyAsLong(AnswerSize::promptTokens),
        whole.applyAsLong(AnswerSize::outputTokens),
        warnings);
  }

  /** Empty where the plan does not say, as for a hosted model. */
  private static Optional<Long> contextOf(ResolvedPlan plan, String alias) {
    for (int d = 0; d < plan.deployments().size(); d++) {
      Deployment deployment = plan.deployments().get(d).authored();
      if (deployment.serves(alias)) {
        return plan.memoryBudgets() != null
                && plan.memoryBudgets().get(d) instanceof MemoryBudget.Estimate estimate
            ? Optional.of(estimate.context())
            : ServerKind.of(deployment.server()).context(deployment.server(), null);
      }
    }
    return Optional.empty();
  }

  /** One column's answers, and its limits. */
  private record Sizes(
      String column, List<AnswerSize> answers, Optional<Long> maxTokens, Optional<Long> context) {
    Optional<RunWarnings.Warning> warning(List<Reject> rejects) {
      List<AnswerSize> cut = answers.stream().filter(AnswerSize::isCut).toList();
      long longest = most(AnswerSize::outputTokens);
      long needed =
          Math.max(
              most(each -> each.promptTokens() + each.outputTokens()),
              most(AnswerSize::promptTokens) + maxTokens.orElse(0L));
      String howMany = cut.size() + " of " + Words.count(answers.size(), "answer");
      if (rejects.stream()
          .anyMatch(each ->
              each.column().equals(column)
                  && each.cause().equals("refused")
                  && ABOUT_CONTEXT.matcher(each.message()).find())) {
        return warn(
            "context",
            "the server's context is too small for some prompts of `{}`; raise it, lower `max_tokens`, or shorten the prompt",
            column);
      }
      if (maxTokens.isPresent()
          && cut.stream()
              .anyMatch(
                  each -> each.outputTokens() >= maxTokens.get() || each.outputTokens() == 0)) {
        return warn(
            "max_tokens",
            "{} of `{}` stopped at `max_tokens`, which is {}; raise it",
            howMany,
            column,
            maxTokens.get());
      }
      if (!cut.isEmpty()) {
        return warn(
            "context",
            "{} of `{}` stopped at the end of the context, or at the server's own limit, after at most {}; raise the context, or check `max_tokens`",
            howMany,
            column,
            Words.count(longest, "token"));
      }
      if (maxTokens.isPresent() && longest >= CLOSE_TO_LIMIT * maxTokens.get()) {
        return warn(
            "max_tokens",
            "the longest answer of `{}` has {} tokens and `max_tokens` is {}, so a whole run is likely to cut some; raise it",
            column,
            longest,
            maxTokens.get());
      }
      return context
          .filter(limit -> !answers.isEmpty() && needed >= CLOSE_TO_LIMIT * limit)
          .flatMap(limit ->
              warn(
                  "context",
                  "a prompt of `{}` and the room for its answer take {} tokens of a context of {}, so longer prompts may not fit; raise the context",
                  column,
                  needed,
                  limit));
    }

    private long most(ToLongFunction<AnswerSize> amount) {
      return answers.stream().mapToLong(amount).max().orElse(0);
    }

    private static Optional<RunWarnings.Warning> warn(
        String kind, String message, Object... arguments) {
      return Optional.of(new RunWarnings.Warning(kind, Words.fill(message, arguments)));
    }
  }
}
