package dev.plumbline.compiler;

import dev.plumbline.config.Output;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.DependencyLock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Assembly;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.resolve.Provenance;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Plans the run that accepts another run's failed records. It starts from that run's plan, since
 * the run file may have changed or be gone. It starts no server, and this release's build runs it.
 */
public record Acceptance(
    ResolvedPlan failed, DependencyLock dependencies, String release, ArtifactReference bundle) {
  /** {@code reuse} has a row or an accepted reject for every record. */
  public Compiled compile(Reuse reuse) {
    Place root = Place.root(Source.of("", ""), ResolvedPlan.SHAPE.write(failed));
    Assembly stored = StoredParts.check(new Located<>(failed, root), new Findings());
    Function<RunFolder, Node> wheels = run -> DependencyLock.SHAPE.write(dependencies.movedTo(run));
    Assembly assembly =
        new Assembly(
            withOwnDestination(stored.intent()).reusing(reuse),
            withoutServers(stored.facts()),
            withDependencies(
                stored.provenance(), wheels.andThen(lock -> Sha256.of(Canonical.PRETTY, lock))));
    String name = RunId.nameIn(failed.runId().text()).orElse(failed.runId().text());
    ResolvedPlan plan = assembly.plan(RunIds.derive(new Identifier(name), assembly));
    return new Compiled(
        plan,
        Map.of(plan.client().dependencyLock().path(), wheels.apply(plan.folder())),
        Addresses.NONE);
  }

  /** The default destination is in the run's own folder. */
  private Intent withOwnDestination(Intent intent) {
    Located<Output> output = intent.output();
    return output == null || !failed.destination().root().equals(failed.folder().mergeOutput())
        ? intent
        : intent.with(intent.invocation().value(), output.value().at(null));
  }

  private LockedFacts withoutServers(LockedFacts facts) {

    return new LockedFacts(
        release,
        new Located<>(bundle, facts.runtimeBundle().place()),
        facts.schedulerBinPath(),
        facts.clientRuntime(),
        List.of(),
        facts.providers(),
        facts.pins(),
        new LockedFacts.Sizing(facts.sizing().defaults(), facts.sizing().queue(), List.of()),
        facts.extraInputs().ofDeployments(List.of()));
  }

  private static Provenance withDependencies(
      Provenance provenance, Function<RunFolder, Sha256> digest) {
    return new Provenance(
        provenance.selection(),
        provenance.authoredConfig(),
        digest,
        provenance.builderContent(),
        provenance.builder(),
        provenance.builderSeed(),
        provenance.builderSeedPin(),
        provenance.keyOrder(),
        provenance.recipe(),
        provenance.graph(),
        provenance.notSecret(),
        provenance.allow(),
        provenance.defaults(),
        provenance.firstReplicas());
  }
}
