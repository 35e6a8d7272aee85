package dev.plumbline.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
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
  private final List<Offer> offers;

  /**
   * A run that has reused rows may keep the loose files of one shard in another, so they count for
   * all.
   */
  private final boolean hasLooseFiles;

  private ReuseChoice(Definition given, Definition now, List<Offer> offers) {
    this.earlier = given.comparedWith(now);
    this.offers = offers;
    this.hasLooseFiles = offers.stream().anyMatch(this::hasLooseFiles);
    this.now = now;
    this.fingerprints = new Fingerprints(now);
    Fingerprints before = new Fingerprints(earlier);
    now.columns()
        .keySet()
        .forEach(name ->
            fingerprints.changeSince(before, name).ifPresent(why -> changes.put(name, why)));
    // A copied value must not rest on one that is made again.
    for (String name : now.columns().keySet()) {
      firstInput(name, changes.keySet()).ifPresent(why -> changes.putIfAbsent(name, why));
    }
    this.areRowsAlike = changes.isEmpty() && fingerprints.ofLayout().equals(before.ofLayout());
  }

  /**
   * {@code source} is the earlier run's plan. Of two offers that have the same record, the first
   * counts.
   */
  public static Reuse of(
      ArtifactReference source, Definition earlier, Definition now, List<Offer> offers) {
    return new ReuseChoice(earlier, now, offers).choose(source);
  }

  /**
   * Takes every row as it is, and rejects the other records. Nothing is made, so nothing has to be
   * proved unchanged.
   */
  public static Reuse accepting(
      ArtifactReference source,
      Definition run,
      List<? extends Offer> offers,
      List<Reject> rejects) {
    ResolvedPlan plan = run.plan();
    Reuse inherited = plan.reuse();
    List<String> columns = List.copyOf(run.columns().keySet());
    return new Reuse(
        plan.runId(),
        source,
        inherited == null ? plan.runId() : inherited.shuffleId(),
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
        offers.stream()
            .map(offer -> new Reuse.Part(offer.records(), columns, true, offer.saved()))
            .toList(),
        null,
        rejects);
  }

  /** An estimate, for rows whose files have not been looked at. */
  public static long requestsSavedByEachRow(Definition earlier, Definition now) {
    ReuseChoice choice = new ReuseChoice(earlier, now, List.of());
    return !choice.areRowsAlike && earlier.hasBatchProcessors()
        ? 0
        : choice.columns().stream()
            .filter(column -> column.asksModel() && column.whyMade() == null)
            .count();
  }

  private Reuse choose(ArtifactReference source) {
    List<RecordRange> open =
        List.of(new RecordRange(0, now.plan().invocation().authored().numRecords()));
    List<Reuse.Part> parts = new ArrayList<>();
    for (Offer offer : offers) {
      List<RecordRange> rest = Ranges.minus(open, offer.records());
      Optional<Reuse.Part> part = take(offer, Ranges.minus(open, rest));
      if (part.isPresent()) {
        parts.add(part.get());
        open = rest;
      }
    }
    List<String> needed = open.isEmpty() ? aliasesToComplete(parts) : now.usedAliases();
    Backends backends = new Backends(now.plan(), now.extraPins());
    Reuse inherited = earlier.plan().reuse();
    return new Reuse(
        earlier.plan().runId(),
        source,
        inherited == null ? earlier.plan().runId() : inherited.shuffleId(),
        columns(),
        needed,
        now.plan().deployments().stream()
            .filter(each -> needed.stream().noneMatch(each.authored()::serves))
            .flatMap(backends::idle)
            .toList(),
        parts,
        now.lastEdit().orElse(null),
        List.of());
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
    if (areRowsAlike
        && offer instanceof Offer.Rows rows
        && rows.lack() == Offer.Lack.NOTHING
        && keepsLooseFilesWhole(rows, records)) {
      return Optional.of(
          new Reuse.Part(records, List.copyOf(now.columns().keySet()), true, offer.saved()));
    }
    Map<String, String> lost = new HashMap<>();
    earlier
        .columns()
        .forEach(
            (name, column) -> whyLost(offer, name, column).ifPresent(why -> lost.put(name, why)));
    List<String> copied = new ArrayList<>();
    for (String name : now.columns().keySet()) {
      Optional<String> loss =
          Optional.ofNullable(lost.get(name)).or(() -> firstInput(name, lost.keySet()));
      loss.ifPresent(why -> losses.putIfAbsent(name, why));
      if (loss.isEmpty() && !changes.containsKey(name)) {
        copied.add(name);
      }
    }
    return Optional.of(new Reuse.Part(records, copied, false, valuesOnly(offer.saved())))
        .filter(_ -> !copied.isEmpty());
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
          .filter(_ -> !((Offer.Values) offer).columns().contains(name));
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
    return new Reuse.Saved(saved.rows(), saved.output(), kept);
  }

  private boolean isLoose(String attachment) {
    return AttachmentKind.of(attachment, earlier.builder()) == AttachmentKind.LOOSE;
  }

  private List<String> aliasesToComplete(List<Reuse.Part> parts) {
    Set<String> needed = new HashSet<>();
    for (Reuse.Part part : parts.stream().filter(each -> !each.isWhole()).toList()) {
      needed.addAll(now.hasBatchProcessors() ? now.aliases() : List.of());
      now.columns()
          .forEach((name, column) ->
              needed.addAll(part.columns().contains(name) ? List.of() : now.aliasesOf(column)));
    }
    return now.aliases().stream().filter(needed::contains).toList();
  }
}
