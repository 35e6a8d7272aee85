package dev.plumbline.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Moves;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.keep.Texts;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.plan.Lanes;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.saved.AttachmentKind;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides what a new run takes from an earlier one. It takes a value only if it would be made in
 * the same way again.
 */
public final class ReuseChoice {
  private final Definition earlier;
  private final Definition now;
  private final Fingerprints fingerprints;
  private final Map<String, String> changes = new HashMap<>();
  private final Map<String, String> losses = new HashMap<>();
  private final boolean areRowsAlike;
  private final boolean hasNoNewRule;
  private final List<Offer> offers;
  private final List<Reuse.Part> parts = new ArrayList<>();

  /**
   * A run that has reused rows may keep the loose files of one shard in another, so they count for
   * all.
   */
  private final boolean hasLooseFiles;

  /** Whether the records were paired by their seed rows, and not by their numbers. */
  private final boolean isMatched;

  /** For records that keep their numbers. */
  public ReuseChoice(Definition given, Definition now, List<Offer> offers) {
    this(given, now, offers, new Moves(List.of()));
  }

  /**
   * Of two offers that have the same record, the first counts.
   *
   * @param moves the record of this run that has the same seed row as each offered one. It is empty
   *     unless {@link #needsMatching}
   */
  public ReuseChoice(Definition given, Definition now, List<Offer> offered, Moves moves) {
    this.isMatched = !moves.runs().isEmpty();
    this.earlier = given.comparedWith(now);
    this.offers = isMatched ? offered.stream().map(offer -> offer.moved(moves)).toList() : offered;
    this.hasLooseFiles = offers.stream().anyMatch(this::hasLooseFiles);
    this.now = now;
    this.fingerprints = new Fingerprints(now);
    Fingerprints before = new Fingerprints(earlier);
    Optional<String> seedChange = fingerprints.seedChangeSince(before).filter(_ -> !isMatched);
    now.columns()
        .keySet()
        .forEach(name ->
            seedChange
                .or(() -> fingerprints.changeSince(before, name))
                .ifPresent(why -> changes.put(name, why)));
    // What a step makes of a batch depends on the other rows in it.
    boolean hasOtherBatches =
        isMatched
            && !(moves.equals(Moves.staying(List.of(now.plan().records())))
                && earlier.plan().records().equals(now.plan().records()));
    now.columns()
        .forEach((name, column) -> {
          if (hasOtherBatches
              && now.declared(column).map(ColumnGraph.Column::takesBatch).orElse(true)) {
            changes.putIfAbsent(name, "it takes whole batches, and the seed has changed");
          }
        });
    // A copied value must not rest on one that is made again.
    for (String name : now.columns().keySet()) {
      firstInput(name, changes.keySet()).ifPresent(why -> changes.putIfAbsent(name, why));
    }
    this.areRowsAlike =
        changes.isEmpty()
            && !(hasOtherBatches && (hasLooseFiles || earlier.hasBatchProcessors()))
            && fingerprints.ofLayout().equals(before.ofLayout());
    this.hasNoNewRule = ownRules(earlier.plan()).containsAll(ownRules(now.plan()));
    List<RecordRange> open = List.of(now.plan().records());
    for (Offer offer : offers) {
      List<RecordRange> rest = Ranges.minus(open, offer.records());
      Optional<Reuse.Part> part = take(offer, Ranges.minus(open, rest));
      if (part.isPresent()) {
        parts.add(part.get());
        open = rest;
      }
    }
  }

  /** Whether the records must be paired by the content of their seed rows, and can be. */
  public static boolean needsMatching(Definition given, Definition now) {
    Definition earlier = given.comparedWith(now);
    return earlier.builder().seed().isSet()
        && now.builder().seed().isSet()
        && earlier.graph() != null
        && earlier.processorsBeforeBatch().isEmpty()
        && new Fingerprints(now).seedChangeSince(new Fingerprints(earlier)).isPresent();
  }

  /** A rule of {@code not_in} is known by the content of its file. */
  private static List<Object> ownRules(ResolvedPlan plan) {
    return Stream.<Object>concat(
            plan.keep().where().stream(),
            plan.keep().notIn().stream()
                .map(rule ->
                    List.of(
                        rule,
                        requireNonNull(plan.extraInputs().pins().get(plan.pathOf(rule).text())))))
        .toList();
  }

  /** The values that can be taken, before {@code keep} has had its say. */
  public List<Reuse.Part> candidates() {
    return parts;
  }

  /** Whether the run's {@code where} and {@code not_in} must be tried on this candidate. */
  public boolean needsJudging(Reuse.Part part) {
    return !now.plan().keep().ownRules().isEmpty() && !(part.isWhole() && hasNoNewRule);
  }

  /**
   * Takes every row and filtered record as it is, and rejects the other records that were tried.
   * Nothing is made, so nothing has to be proved unchanged.
   *
   * @param texts of the rows
   */
  public static Reuse accepting(
      ArtifactReference source,
      Definition run,
      List<Offer> offers,
      List<Reject> rejects,
      Texts texts) {
    ResolvedPlan plan = run.plan();
    Reuse inherited = plan.reuse();
    List<String> columns = List.copyOf(run.columns().keySet());
    List<Reuse.Part> parts = offers.stream().map(offer -> asItIs(offer, run)).toList();
    List<Reuse.Part> rows = parts.stream().filter(Reuse.Part::isWhole).toList();
    Settling.Targets targets =
        new Settling(
                plan,
                rows,
                Filtered.NONE,
                true,
                Judgement.NONE.passing(recordsOf(rows.stream())),
                texts)
            .targets(_ -> false);
    return new Reuse(
        plan.runId(),
        source,
        plan.shuffleId(),
        columns.stream()
            .map(name ->
                new Reuse.Column(
                    name, requireNonNull(run.columns().get(name)).at("model_alias").isSet(), null))
            .toList(),
        List.of(),
        Stream.concat(
                Stream.ofNullable(inherited).flatMap(each -> each.idleDeployments().stream()),
                plan.deployments().stream().flatMap(Backends.of(plan)::idle))
            .toList(),
        parts,
        null,
        rejects,
        new Reuse.Keeping(plan.seedLanes(), targets.rows(), targets.isReached(), false));
  }

  public static Reuse.Part asItIs(Offer offer, Definition run) {
    List<RecordRange> records = Ranges.compact(offer.records());
    return offer instanceof Offer.Values values
        ? new Reuse.Part(records, values.columns(), false, offer.saved(), values.rule())
        : new Reuse.Part(records, List.copyOf(run.columns().keySet()), true, offer.saved(), null);
  }

  /** An estimate, for rows whose files have not been looked at. */
  public static long requestsSavedByEachRow(
      Definition earlier, Definition now, boolean hasSameSeedRows) {
    ReuseChoice choice =
        new ReuseChoice(
            earlier,
            now,
            List.of(),
            Moves.staying(
                hasSameSeedRows && needsMatching(earlier, now)
                    ? List.of(now.plan().records())
                    : List.of()));
    return !choice.areRowsAlike && earlier.hasBatchProcessors()
        ? 0
        : choice.columns().stream()
            .filter(column -> column.asksModel() && column.whyMade() == null)
            .count();
  }

  /**
   * Applies the run's {@code keep} to the candidates, and finds the models that are still needed.
   *
   * @param source the earlier run's plan
   * @param judgement of the candidates that need it
   * @param texts of all the candidates that have them
   * @param rejects those of the earlier run's winners
   */
  public Reuse choose(
      ArtifactReference source, Judgement judgement, Texts texts, List<Reject> rejects) {
    ResolvedPlan plan = now.plan();
    Filtered filtered =
        Filtered.union(
            offers.stream()
                .map(offer ->
                    offer instanceof Offer.Values values && values.rule() != null
                        ? Filtered.of(values.rule(), values.records())
                        : Filtered.NONE));
    Settling settling =
        new Settling(
            plan,
            parts,
            filtered,
            earlier.plan().keep().tries() >= plan.keep().tries(),
            judgement.passing(recordsOf(parts.stream().filter(part -> !needsJudging(part)))),
            texts);
    Predicate<Reuse.Part> needsModel =
        part -> !aliasesToComplete(part, settling.hasPassed(part)).isEmpty();
    Settling.Targets targets = settling.targets(needsModel);
    List<Reuse.Part> taken =
        settling.parts().stream()
            .filter(part ->
                !targets.isReached()
                    || part.rule() != null
                    || (settling.hasPassed(part) && !needsModel.test(part)))
            .toList();
    List<RecordRange> open =
        targets.isReached()
            ? List.of()
            : Ranges.minus(List.of(plan.records()), recordsOf(taken.stream()));
    List<Reject> accepted =
        isMatched || taken.stream().anyMatch(needsModel) ? List.of() : inheritable(rejects, open);
    Set<String> asked =
        new HashSet<>(open.isEmpty() || !accepted.isEmpty() ? List.of() : now.usedAliases());
    taken.forEach(part -> asked.addAll(aliasesToComplete(part, settling.hasPassed(part))));
    List<String> needed = now.aliases().stream().filter(asked::contains).toList();
    Backends backends = new Backends(plan, now.extraPins());

    // The records keep their seed rows, in whichever order the earlier run had them.
    Lanes lanes = (taken.isEmpty() || isMatched ? plan : earlier.plan()).seedLanes();
    return new Reuse(
        earlier.plan().runId(),
        source,
        earlier.plan().shuffleId(),
        columns(),
        needed,
        plan.deployments().stream()
            .filter(each -> needed.stream().noneMatch(each.authored()::serves))
            .flatMap(backends::idle)
            .toList(),
        taken,
        now.lastEdit().orElse(null),
        accepted,
        new Reuse.Keeping(lanes, targets.rows(), targets.isReached(), !accepted.isEmpty()));
  }

  /** If only {@code keep} has changed, the rejects alone are not worth a job with GPUs. */
  private List<Reject> inheritable(List<Reject> rejects, List<RecordRange> open) {
    Keep before = earlier.plan().keep();
    List<Reject> stillFailing =
        rejects.stream()
            .filter(each ->
                Ranges.contains(open, each.record())
                    && before.rules().stream().noneMatch(rule -> rule.name().equals(each.column())))
            .toList();
    return changes.isEmpty()
            && !before.equals(now.plan().keep())
            && Ranges.of(stillFailing).equals(open)
        ? stillFailing
        : List.of();
  }

  private static List<RecordRange> recordsOf(Stream<Reuse.Part> parts) {
    return Ranges.unionOf(parts.map(Reuse.Part::records));
  }

  private List<Reuse.Column> columns() {
    return now.columns().entrySet().stream()
        .map(each -> column(each.getKey(), each.getValue()))
        .toList();
  }

  private Reuse.Column column(String name, Place column) {
    boolean asksModel =
        now.declared(column)
            .map(known -> !known.aliases().isEmpty())
            .orElse(column.at("model_alias").isSet());
    return new Reuse.Column(name, asksModel, changes.getOrDefault(name, losses.get(name)));
  }

  private Optional<Reuse.Part> take(Offer offer, List<RecordRange> records) {
    if (records.isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> lost = new HashMap<>();
    earlier
        .columns()
        .forEach(
            (name, column) -> whyLost(offer, name, column).ifPresent(why -> lost.put(name, why)));
    // A new rule must see the values as they were made.
    if (areRowsAlike
        && offer instanceof Offer.Rows rows
        && rows.lack() == Offer.Lack.NOTHING
        && keepsLooseFilesWhole(rows, records)
        && (hasNoNewRule || lost.isEmpty())) {
      return Optional.of(
          new Reuse.Part(records, List.copyOf(now.columns().keySet()), true, offer.saved(), null));
    }
    boolean wasFiltered = offer instanceof Offer.Values values && values.rule() != null;
    List<String> copied = new ArrayList<>();
    for (String name : now.columns().keySet()) {
      Optional<String> loss =
          Optional.ofNullable(lost.get(name)).or(() -> firstInput(name, lost.keySet()));
      // A filtered record lacks columns on purpose.
      loss.filter(_ -> !wasFiltered).ifPresent(why -> losses.putIfAbsent(name, why));
      if (loss.isEmpty() && !changes.containsKey(name)) {
        copied.add(name);
      }
    }
    // A rule may have filtered a record by its seed row alone, which is the same if any column is.
    boolean hasSameSeed =
        wasFiltered
            && changes.size() < now.columns().size()
            && earlier.processorsBeforeBatch().isEmpty();
    return Optional.of(new Reuse.Part(records, copied, false, valuesOnly(offer.saved()), null))
        .filter(_ -> !copied.isEmpty() || hasSameSeed);
  }

  /** Loose files cannot be divided, so they are taken with all their rows or not at all. */
  private boolean keepsLooseFilesWhole(Offer offer, List<RecordRange> records) {
    boolean losesRecords =
        now.plan().invocation().authored().numRecords()
            < earlier.plan().invocation().authored().numRecords();
    Reuse.ShardOutput output = offer.saved().output();
    return !(hasLooseFiles && losesRecords)
        && (!hasLooseFiles(offer) || (output != null && records.equals(output.order())));
  }

  private Optional<String> firstInput(String column, Set<String> among) {
    return fingerprints.inputsOf(column).stream()
        .filter(among::contains)
        .findFirst()
        .map(input -> Words.fill("it depends on `{}`, which is made again", input));
  }

  /** Why the files do not have the column's values as they were made, if they do not. */
  private Optional<String> whyLost(Offer offer, String name, Place column) {
    if (!(offer instanceof Offer.Rows rows)) {
      return Optional.of("the earlier run did not finish making it")
          .filter(_ ->
              !((Offer.Values) offer).columns().contains(name)
                  || !earlier.processorsBeforeBatch().isEmpty());
    }
    boolean listsNoFiles = rows.lack() == Offer.Lack.ALL_ATTACHMENTS;
    if (earlier.hasBatchProcessors()) {
      return Optional.of("a plugin's processor may have changed its values in the earlier run");
    }
    if (earlier.mayDrop(column)
        && (listsNoFiles
            || !earlier.plan().invocation().effectiveRunConfig().preserveDroppedColumns())) {
      return Optional.of("the earlier run dropped it, and did not keep it with its rows");
    }
    boolean mayOwnFiles =
        Builder.isBuiltInColumn(column)
            ? listsNoFiles && Definition.typeOf(column).equals("image")
            : rows.lack() != Offer.Lack.NOTHING || hasLooseFiles;
    return Optional.of("it may have written files, which cannot be matched to its rows")
        .filter(_ -> mayOwnFiles);
  }

  private boolean hasLooseFiles(Offer offer) {
    return offer.saved().attachments().keySet().stream().anyMatch(this::isLoose);
  }

  /** The processors run again, and write their files anew. */
  private Reuse.Saved valuesOnly(Reuse.Saved saved) {
    Map<String, ArtifactReference> kept = new LinkedHashMap<>(saved.attachments());
    kept.keySet().removeIf(name -> isLoose(name) || name.startsWith("processors-files/"));
    return new Reuse.Saved(saved.rows(), saved.output(), kept, saved.moves());
  }

  private boolean isLoose(String attachment) {
    return AttachmentKind.of(attachment, earlier.builder()) == AttachmentKind.LOOSE;
  }

  private List<String> aliasesToComplete(Reuse.Part part, boolean hasPassed) {
    if (part.isSettled()) {
      return List.of();
    }
    if (now.hasBatchProcessors()) {
      return now.aliases();
    }
    // Such a record may be made again: by `tries`, or since a rule cannot judge it though it has
    // all columns.
    if (!hasPassed
        && (now.plan().keep().tries() > 1 || part.columns().containsAll(now.columns().keySet()))) {
      return now.usedAliases();
    }
    return now.columns().entrySet().stream()
        .filter(each -> !part.columns().contains(each.getKey()))
        .flatMap(each -> now.aliasesOf(each.getValue()).stream())
        .toList();
  }
}
