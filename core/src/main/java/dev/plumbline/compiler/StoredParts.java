package dev.plumbline.compiler;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.Checks;
import dev.plumbline.checks.invariants.BuilderShape;
import dev.plumbline.checks.invariants.FactChecks;
import dev.plumbline.checks.invariants.ProfileChecks;
import dev.plumbline.checks.invariants.TextChecks;
import dev.plumbline.checks.secrets.NotSecret;
import dev.plumbline.config.BuilderInput;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.GpusPerNode;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Profile;
import dev.plumbline.config.RecipeName;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.plan.JobQueue;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.plan.ResolvedBuilder;
import dev.plumbline.plan.ResolvedClient;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedImage;
import dev.plumbline.plan.ResolvedInvocation;
import dev.plumbline.plan.ResolvedOutput;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.plan.SelectedProfile;
import dev.plumbline.plan.Selection;
import dev.plumbline.pool.FirstAssignment;
import dev.plumbline.pool.Seat;
import dev.plumbline.resolve.Assembly;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.resolve.Provenance;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Recovers from a stored plan the inputs that it was assembled from, and checks them. */
record StoredParts(Located<ResolvedPlan> stored, Findings findings) {
  private static final String COMPILE_AGAIN = "compile the plan again";

  static Assembly check(Located<ResolvedPlan> stored, Findings findings) {
    StoredParts parts = new StoredParts(stored, findings);
    Intent intent = parts.intent();
    LockedFacts facts = parts.facts(intent);
    parts.strings(intent);
    parts.selection();
    parts.reuse();
    parts.external();
    ProfileChecks.checkOne(intent.profile(), findings);
    Checks.invariants(intent, findings);
    FactChecks.check(intent, facts, findings);
    Assembly assembly = new Assembly(intent, facts, parts.provenance(intent));
    parts.pools(assembly);
    return assembly;
  }

  private Intent intent() {
    ResolvedPlan plan = stored.value();
    Located<Profile> profile =
        stored
            .part("selected_profile", ResolvedPlan::selectedProfile)
            .part("profile", SelectedProfile::profile);
    Builder builder =
        plan.builder().inline() == null
            ? null
            : BuilderShape.read(stored.at("builder", "inline"), findings);
    ResolvedOutput output = plan.output();
    return new Intent(
        stored
            .part("invocation", ResolvedPlan::invocation)
            .part("authored", ResolvedInvocation::authored),
        stored.part("client", ResolvedPlan::client).part("authored", ResolvedClient::authored),
        stored.at("deployments"),
        deployments().stream()
            .map(each -> each.part("authored", ResolvedDeployment::authored))
            .toList(),
        stored.items("external_deployments", ResolvedPlan::externalDeployments),
        stored.part("array_tasks", ResolvedPlan::arrayTasks),
        stored.part("submission", ResolvedPlan::submission),
        plan.retry(),
        stored.part("keep", ResolvedPlan::keep),
        output == null ? null : new Located<>(output.authored(), stored.at("output")),
        builder,
        builder == null ? listedAliases() : BuilderShape.aliases(builder, findings),
        profile,
        gpusPerNode(profile),
        plan.deployments().stream()
            .map(each ->
                each.authored().topology().tensorParallelOr(each.topology().tensorParallel()))
            .toList(),
        stored.part("source_root", each -> Optional.ofNullable(each.sourceRoot())),
        plan.runId(),
        plan.reuse());
  }

  private List<Located<ResolvedDeployment>> deployments() {
    return stored.items("deployments", ResolvedPlan::deployments);
  }

  private Located<List<String>> listedAliases() {
    Located<List<String>> aliases =
        stored
            .part("builder", ResolvedPlan::builder)
            .part("model_aliases", ResolvedBuilder::modelAliases);
    require(
        new HashSet<>(aliases.value()).size() == aliases.value().size(),
        Code.PLAN_ALIASES,
        aliases.place(),
        "an alias is listed twice");
    return aliases;
  }

  private Located<Integer> gpusPerNode(Located<Profile> profile) {
    GpusPerNode declared = profile.value().gpusPerNode();
    Located<Integer> resolved =
        stored.part("resolved_gpus_per_node", ResolvedPlan::resolvedGpusPerNode);
    if (stored.value().deployments().isEmpty() || declared == GpusPerNode.Word.NONE) {
      return new Located<>(0, profile.at("gpus_per_node"));
    }
    if (declared instanceof GpusPerNode.Count count) {
      return new Located<>(count.gpus(), profile.at("gpus_per_node"));
    }
    require(
        resolved.value() > 0,
        Code.PLAN_PROFILE,
        resolved.place(),
        "the profile has GPUs, and the plan has none");
    return resolved;
  }

  private LockedFacts facts(Intent intent) {
    ResolvedPlan plan = stored.value();
    List<HostedProvider> providers = requireNonNullElse(plan.hostedModelProviders(), List.of());
    List<String> names = providers.stream().map(HostedProvider::name).toList();
    int hosted = intent.hostedAliases().size();
    require(
        intent.builder() != null
            ? names.equals(
                intent.aliasesByProvider().keySet().stream().filter(names::contains).toList())
            : names.size() <= hosted && new HashSet<>(names).size() == names.size(),
        Code.PLAN_ALIASES,
        stored.at("hosted_model_providers"),
        "the hosted providers do not match the aliases that have no deployment");
    return new LockedFacts(
        plan.packageVersion(),
        stored.part("runtime_bundle", ResolvedPlan::runtimeBundle),
        plan.schedulerBinPath() == null
            ? null
            : new Located<>(plan.schedulerBinPath(), stored.at("scheduler_bin_path")),
        stored.part("client", ResolvedPlan::client).part("runtime", ResolvedClient::runtime),
        deployments().stream()
            .map(deployment -> server(deployment, intent.profile().value()))
            .toList(),
        Located.each(providers, stored.at("hosted_model_providers")),
        plan.pins() == null ? null : new Located<>(plan.pins(), stored.at("pins")),
        site(),
        plan.extraInputs());
  }

  private LockedFacts.Sizing site() {
    ResolvedPlan plan = stored.value();
    JobQueue queue = plan.queue();
    List<MemoryBudget> budgets = requireNonNullElse(plan.memoryBudgets(), List.of());
    require(
        budgets.isEmpty() || budgets.size() == plan.deployments().size(),
        Code.PLAN_DEPLOYMENTS,
        stored.at("memory_budgets"),
        "there must be one budget for each deployment");
    return new LockedFacts.Sizing(
        JobOptions.NONE,
        queue == null
            ? null
            : JobQueue.of(
                queue.arraySize(),
                queue.submitLimit(),
                queue.cpuPartition(),
                plan.arrayTasks().count()),
        budgets);
  }

  private LockedFacts.Server server(Located<ResolvedDeployment> located, Profile profile) {
    ResolvedDeployment deployment = located.value();
    if (profile.usesContainers()) {
      ResolvedImage image = deployment.image();
      require(
          image != null,
          Code.PLAN_DEPLOYMENTS,
          located.at("image"),
          "the deployment has no `image`");
      return new LockedFacts.Server(
          image == null ? null : new Located<>(image.locked(), located.at("image")), null);
    }
    Server server = deployment.authored().server();
    boolean onPath = ServerKind.of(server).program(server).isPresent();
    require(
        !onPath || deployment.executable() != null || stored.value().pins() == null,
        Code.PLAN_DEPLOYMENTS,
        located.at("executable"),
        "the deployment has no `executable`");
    return new LockedFacts.Server(null, onPath ? deployment.executable() : null);
  }

  private Provenance provenance(Intent intent) {
    ResolvedPlan plan = stored.value();
    ResolvedBuilder builder = plan.builder();
    Node.Mapping inline = builder.inline();
    require(
        (inline == null) != (builder.authoredSource() == null),
        Code.PLAN_BUILDER,
        stored.at("builder"),
        "the builder must have exactly one of `inline` and `authored_source`");
    require(
        builder.seedPin() == null
            || (plan.pins() != null && plan.pins().containsKey(builder.seedPin())),
        Code.LOCK_PINS,
        stored.at("builder", "seed_pin"),
        "the builder's seed has no pin");
    require(
        builder.keyOrder() == null
            || intent.builder() == null
            || KeyOrder.fits(builder.keyOrder(), intent.builder()),
        Code.PLAN_BUILDER,
        stored.at("builder", "key_order"),
        "these are not the keys of the builder");
    require(
        RecipeName.of(builder.authoredSource()).isPresent()
            == (builder.recipe() != null
                && builder.recipe().modules().containsKey(builder.recipe().module())),
        Code.PLAN_BUILDER,
        stored.at("builder"),
        "the builder must have a `recipe` with its own module if, and only if, its source is Python");
    return new Provenance(
        plan.selectedProfile().selection(),
        plan.authoredConfig().sha256(),
        _ -> plan.client().dependencyLock().sha256(),
        inline == null ? builder.contentSha256() : Sha256.of(Canonical.PRETTY, inline),
        new BuilderInput(builder.authoredSource(), inline),
        inline == null ? builder.seedPath() : intent.relocatedSeed(),
        inline == null ? builder.seedPin() : intent.seedPinKey(),
        builder.keyOrder(),
        builder.recipe(),
        builder.graph(),
        plan.notSecret(),
        plan.allow(),
        plan.invocation().defaults(),
        _ -> FirstAssignment.in(plan.deployments()));
  }

  /**
   * Checks only the parts that the user wrote: a derived id or path may look like a token by
   * chance.
   */
  private void strings(Intent intent) {
    List<Place> authored =
        new ArrayList<>(
            List.of(
                intent.invocation().place(),
                intent.client().place(),
                intent.submission().place(),
                intent.profile().place()));
    intent.allDeployments().forEach(deployment -> authored.add(deployment.place()));
    authored.forEach(place -> TextChecks.refuseInterpolation(place, findings));
    authored.addAll(
        List.of(
            stored.at("builder", "inline"),
            stored.at("hosted_model_providers"),
            stored.at("pins")));
    authored.forEach(
        place -> TextChecks.refuseCredentials(place, NotSecret.in(stored.place()), findings));
  }

  private void reuse() {
    ResolvedPlan plan = stored.value();
    Reuse reuse = plan.reuse();
    if (reuse == null) {
      return;
    }
    long end = 0;
    boolean fits = true;
    for (RecordRange range :
        Stream.concat(
                reuse.parts().stream().flatMap(part -> part.records().stream()),
                reuse.accepted().stream()
                    .map(each -> new RecordRange(each.record(), each.record() + 1)))
            .sorted(Comparator.comparingLong(RecordRange::startIndex))
            .toList()) {
      fits &= range.startIndex() >= end && range.length() > 0;
      end = range.endIndexExclusive();
    }
    require(
        fits && end <= plan.invocation().authored().numRecords(),
        Code.PLAN_SHARDS,
        stored.at("reuse", "parts"),
        "the reused records overlap, or are not all records of this run");
    require(
        reuse.keeping().targets().size()
                == (plan.keep().rows() == null ? 0 : plan.arrayTasks().count())
            && reuse.keeping().targets().stream().mapToLong(Long::longValue).sum()
                == requireNonNullElse(plan.keep().rows(), 0L),
        Code.PLAN_SHARDS,
        stored.at("reuse", "keeping"),
        "the shards' targets do not add up to `keep.rows`");
    require(
        plan.deployments().stream().noneMatch(each -> reuse.isIdle(each.authored().modelAlias()))
            && reuse.neededAliases().stream().noneMatch(reuse::isIdle),
        Code.PLAN_DEPLOYMENTS,
        stored.at("reuse", "idle_deployments"),
        "a deployment is both idle and needed");
  }

  private void external() {
    ResolvedPlan plan = stored.value();
    require(
        plan.externalDeployments().stream().allMatch(Deployment::isExternal)
            && plan.deployments().stream().noneMatch(each -> each.authored().isExternal()),
        Code.PLAN_DEPLOYMENTS,
        stored.at("external_deployments"),
        "this list must have the deployments of type `external`, and no others");
  }

  private void pools(Assembly assembly) {
    if (!findings.hasErrors() && !Seat.pools(stored.value().deployments()).isEmpty()) {
      require(
          FirstAssignment.isPossible(assembly.plan(stored.value().runId()).deployments()),
          Code.PLAN_DEPLOYMENTS,
          stored.at("deployments"),
          "the `first_replicas` of a pool are none, do not exist, or have a GPU in common");
    }
  }

  private void selection() {
    SelectedProfile selected = stored.value().selectedProfile();
    Selection selection = selected.selection();
    boolean injected = selection.reason() == Selection.Reason.INJECTED;
    boolean patternFits =
        selection.reason() == Selection.Reason.HOSTNAME
            ? selected.profile().hostPatterns().stream()
                .anyMatch(pattern -> pattern.glob().equals(selection.matchedPattern()))
            : selection.matchedPattern() == null;
    boolean catalogFits =
        injected
            ? selection.equals(Selection.INJECTED)
            : selection.clusterName() != null && selection.catalogSha256() != null;
    require(
        patternFits && catalogFits,
        Code.PLAN_SELECTION,
        stored.at("selected_profile", "selection_source"),
        "the cluster, catalog and pattern do not fit this way of selecting a profile");
  }

  private void require(boolean condition, Code code, Place place, String cause) {
    if (!condition) {
      findings.report(code, place, "{}", cause).help(COMPILE_AGAIN);
    }
  }
}
