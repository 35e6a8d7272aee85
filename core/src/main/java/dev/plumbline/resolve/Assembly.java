package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.Output;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.document.LazyList;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.JobQueue;
import dev.plumbline.plan.ResolvedBuilder;
import dev.plumbline.plan.ResolvedClient;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedImage;
import dev.plumbline.plan.ResolvedInvocation;
import dev.plumbline.plan.ResolvedOutput;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.ResolvedTopology;
import dev.plumbline.plan.SelectedProfile;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Characters;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a plan together. It cannot fail on input that has passed the checks. */
public record Assembly(Intent intent, LockedFacts facts, Provenance provenance) {
  public ResolvedPlan plan(RunId id) {
    Profile profile = intent.profile().value();
    RunFolder run = profile.workspace().run(id);
    List<Slot> slots = Slot.place(intent);
    List<ResolvedDeployment> placed = slots.stream().map(this::deployment).toList();
    Invocation invocation = intent.invocation().value();
    AbsolutePath seed = intent.resolve(intent.seedPath()).orElse(null);
    JobQueue queue = facts.sizing().queue();
    return new ResolvedPlan(
        id,
        facts.packageVersion(),
        facts.runtimeBundle().value(),
        facts.schedulerBinPath() == null ? null : facts.schedulerBinPath().value(),
        usesSourceRoot() ? intent.sourceRoot().value().orElseThrow() : null,
        new ArtifactReference(run.authoredConfig(), provenance.authoredConfig()),
        SelectedProfile.of(profile, provenance.selection()),
        intent.gpusAsked(),
        profile.containerMounts(),
        intent.arrayTasks().value(),
        intent
            .submission()
            .value()
            .withDefaults(intent.jobOptions().orElse(facts.sizing().defaults())),
        builder(run),
        new ResolvedInvocation(
            invocation,
            invocation.runConfig().value(),
            new ResolvedInvocation.Inputs(seed, intent.managedAssets()),
            Concurrency.bounds(intent, slots),
            provenance.defaults()),
        new ResolvedClient(
            intent.client().value(),
            facts.clientRuntime().value(),
            new ArtifactReference(run.dependencyLock(), provenance.dependencyLock().apply(run)),
            slots.stream().map(PlannedPorts::endpoint).toList()),
        placed.stream().map(provenance.firstReplicas().apply(placed)::applyTo).toList(),
        intent.external().stream().map(each -> each.value().withoutUrls()).toList(),
        Shards.of(
            invocation.numRecords(),
            intent.arrayTasks().value(),
            queue == null ? Integer.MAX_VALUE : queue.arraySize(),
            seed,
            run),
        intent.retry(),
        intent.keep().value(),
        intent.output() == null ? null : output(intent.output().value(), run),
        unlessEmpty(facts.providers().stream().map(Located::value).toList()),
        facts.pins() == null ? null : inUse(facts.pins().value()),
        queue,
        unlessEmpty(facts.sizing().budgets()),
        facts.extraInputs(),
        provenance.notSecret(),
        provenance.allow(),
        intent.reuse());
  }

  /** Keeps only the pins in use. The rest of the lock has no effect on the plan. */
  private Map<String, Pin> inUse(Map<String, Pin> all) {
    SortedMap<String, Pin> used = new TreeMap<>(Characters.CODE_POINT_ORDER);
    Stream.concat(
            PinnedInput.of(intent).stream().map(PinnedInput::key),
            Stream.ofNullable(provenance.builderSeedPin()))
        .forEach(key -> used.put(key, requireNonNull(all.get(key))));
    return Collections.unmodifiableMap(used);
  }

  private boolean usesSourceRoot() {
    return intent.sourceRoot().value().isPresent()
        && (provenance.builderSeed() != null
            || intent.inputPaths().stream().anyMatch(path -> path.value().isRelative()));
  }

  private ResolvedBuilder builder(RunFolder run) {
    LocalPath source = provenance.builder().source();
    return new ResolvedBuilder(
        provenance.builderContent(),
        requireNonNull(intent.aliases()).value(),
        unlessEmpty(intent.hostedAliases()),
        provenance.builder().inline(),
        source,
        source == null
            ? null
            : new ArtifactReference(run.builderConfig(), provenance.builderContent()),
        provenance.builderSeed(),
        facts.pins() == null ? null : provenance.builderSeedPin(),
        facts.pins() == null ? null : provenance.keyOrder(),
        provenance.recipe(),
        facts.pins() == null ? null : provenance.graph());
  }

  private ResolvedDeployment deployment(Slot slot) {
    Deployment authored = slot.deployment();
    LockedFacts.Server server = facts.servers().get(slot.index());
    int tensorParallel = intent.tensorParallel().get(slot.index());
    int span = authored.topology().nodesPerReplica();
    return new ResolvedDeployment(
        DeploymentId.of(slot.index()),
        authored,
        authored.nameInRequests(),
        authored
            .model()
            .path()
            .filter(AuthoredPath::isRelative)
            .flatMap(intent::resolve)
            .orElse(null),
        server.image() == null
            ? null
            : new ResolvedImage(requireNonNull(authored.server().image()), server.image().value()),
        server.executable(),
        new LazyList<>(slot.nodes(), i -> Math.toIntExact(slot.firstNode() + i)),
        slot.gpus(),
        Math.toIntExact(slot.firstGpu()),
        new ResolvedTopology(
            tensorParallel,
            span,
            span,
            slot.groups(),
            slot.lanes(),
            Math.toIntExact(slot.replicas()),
            slot.gpus() == 0 ? 0 : (long) tensorParallel * span),
        PlannedPorts.ofServers(slot),
        /* firstReplicas= */ null);
  }

  private ResolvedOutput output(Output authored, RunFolder run) {
    return ResolvedOutput.of(authored, intent.resolve(authored.root()).orElseGet(run::mergeOutput));
  }

  private static <T> @Nullable List<T> unlessEmpty(List<T> items) {
    return items.isEmpty() ? null : items;
  }
}
