package dev.plumbline.checks.policy.builder;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds runs that would make the same rows again and again. */
public final class RepeatChecks {
  private RepeatChecks() {}

  /** {@code seedRows} is how many rows of the seed are used, if that is known. */
  public static void check(
      Intent intent, ObservedEnvironment observed, @Nullable Long seedRows, Findings findings) {
    Builder builder = intent.builder();
    if (builder == null) {
      RandomSeedChecks.check(intent, findings);
      return;
    }
    Map<String, Decoding.Cause> causes = new HashMap<>();
    Set<String> aliases = builder.modelsByAlias().keySet();
    aliases.forEach(alias ->
        Decoding.repeats(alias, intent, observed).ifPresent(cause -> causes.put(alias, cause)));
    Invocation invocation = intent.invocation().value();
    long used = Math.min(invocation.seedRowsWanted(), requireNonNullElse(seedRows, Long.MAX_VALUE));
    Variety variety = new Variety(builder, causes::containsKey, used);
    List<Place> answers = variety.answers();
    Place count = intent.invocation().at("num_records");
    long records = invocation.numRecords();
    double most = variety.of(answers);
    Decoding.Cause cause =
        answers.isEmpty() ? null : causes.get(answers.getFirst().at("model_alias").spelling());
    if (cause != null && most < (double) records && !variety.hasOtherAnswers(aliases)) {
      findings
          .report(
              Code.ROWS_REPEAT,
              cause.place(),
              "with {}, the same prompt always gets the same answer, so {} records would hold at most {}",
              cause.what(),
              records,
              Words.count((long) most, "different answer"))
          .beside(answers.getFirst().at("prompt"), "this prompt repeats")
          .given(count, builder.columns(), builder.seed())
          .help(
              "{}, put more that varies into the prompts, or lower `{}`",
              cause.fix(),
              invocation.seedRowUses() > 1 ? Invocation.PER_SEED_ROW : "num_records");
      return;
    }
    RandomSeedChecks.check(intent, findings);
    if (invocation.recordsPerSeedRow() == null
        && seedRows != null
        && records > seedRows
        && !variety.differsWithinASeedRow()) {
      findings
          .report(
              Code.SEED_REPEATS,
              count,
              "{} records are drawn from {}, and nothing else varies, so rows repeat",
              records,
              Words.count(seedRows, "seed row"))
          .beside(intent.seedOnDisk().orElseThrow().place(), "this is the seed")
          .given(builder.seed().at("selection_strategy"))
          .help(
              "if each row is to be used once, set `num_records` to {}; to use each several times, set `records_per_seed_row`",
              seedRows);
    }
  }
}
