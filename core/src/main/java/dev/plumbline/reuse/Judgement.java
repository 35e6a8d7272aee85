package dev.plumbline.reuse;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.RuleNeeds;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a run's {@code where} and {@code not_in} make of an earlier run's values. A record that has
 * neither passed nor failed lacks a column that a rule needs.
 *
 * @param passed the records that pass all these rules
 */
public record Judgement(List<RecordRange> passed, Filtered failed, List<RuleNeeds> needs) {
  public static final Judgement NONE = new Judgement(List.of(), Filtered.NONE, List.of());

  Judgement passing(List<RecordRange> more) {
    return new Judgement(Ranges.unionOf(Stream.of(passed, more)), failed, needs);
  }
}
