package dev.plumbline.runner.locking;

import dev.plumbline.checks.invariants.FactChecks;
import dev.plumbline.checks.policy.ShapingChecks;
import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.lock.CountedSeed;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Handover;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One inspection of everything that a run names, with every rule applied to the facts found.
 *
 * <p>An error that could be allowed is only a warning here. {@link Locker} judges it, once the lock
 * shows which run this is.
 *
 * @param lock present only if a lock was requested and there are no errors
 */
record Survey(
    Checked checked,
    Optional<Lock> lock,
    Intent intent,
    @Nullable LockedRecipe recipe,
    Handover handover) {
  static Survey of(
      RunFiles files,
      Authored authored,
      Options options,
      Purpose purpose,
      Optional<Lock> previous,
      Link link,
      Consumer<String> progress) {
    Findings findings = new Findings();
    findings.tolerate();
    Host host = files.host();
    ParsedRun draft = ParsedRun.withoutLock(authored, files.folder(), options, findings);
    ProbeContext context =
        new ProbeContext(
            host,
            draft.intent(),
            purpose,
            previous,
            new ResultCache(host),
            findings,
            new LinkedHashSet<>(),
            progress);
    try (Folders.Scratch scratch = Folders.Scratch.temporary(host)) {
      if (draft.recipe() == null) {
        return inspect(
            files,
            options,
            draft,
            context,
            once(() -> ClientProbe.of(context, authored.neighbours(), scratch.path())),
            null,
            link);
      }
      // Most rules need the builder, so a recipe's Python cannot wait for them.
      Optional<ClientProbe> client = ClientProbe.of(context, authored.neighbours(), scratch.path());
      LockedRecipe recipe =
          client
              .flatMap(python -> RecipeProbe.of(context, draft, python, scratch.path()))
              .orElse(null);
      if (recipe == null) {
        context.skip("the recipe's builder", "{}", ClientProbe.absence(context));
      }
      if (draft.stage() != null && draft.stage().equals(RecipeOutline.UNKNOWN)) {
        return new Survey(
            new Checked(findings.diagnostics(), List.copyOf(context.skipped())),
            Optional.empty(),
            draft.intent(),
            recipe,
            Handover.UNKNOWN);
      }
      ParsedRun whole = recipe == null ? draft : draft.withBuilder(recipe, findings);
      return inspect(
          files, options, whole, context.with(whole.intent()), () -> client, recipe, link);
    } catch (RunnerException exception) {
      findings.add(exception.toDiagnostic(""));
      return new Survey(
          new Checked(findings.diagnostics(), List.copyOf(context.skipped())),
          Optional.empty(),
          draft.intent(),
          null,
          Handover.UNKNOWN);
    }
  }

  private static Survey inspect(
      RunFiles files,
      Options options,
      ParsedRun draft,
      ProbeContext context,
      Supplier<Optional<ClientProbe>> findClient,
      @Nullable LockedRecipe recipe,
      Link link)
      throws RunnerException {
    Findings findings = context.findings();
    Purpose purpose = context.purpose();
    // Secrets come first, so that none is sent to the Hub or shown as the name of a file.
    SecretScan secrets = draft.secretScan(findings);
    List<Located<HostedProvider>> providers = ProviderProbe.of(context, secrets);
    SecretProbe.check(context, providers, secrets);
    ClusterProbe site = ClusterProbe.of(context);
    ServerProbe servers = ServerProbe.of(context);
    InputProbe inputs =
        purpose == Purpose.TRIAL ? InputProbe.NONE : InputProbe.of(context, draft.stage());
    CountedSeed counted =
        new SeedCountProbe(context, inputs, recipe).count(findClient).orElse(null);
    ObservedEnvironment observed =
        new ObservedEnvironment(
            site.cluster(),
            site.gpusPerNode() == null
                ? null
                : new Located<>(site.gpusPerNode(), draft.intent().gpusPerNode().place()),
            Host.architecture(),
            servers.images(),
            inputs.models(),
            inputs.seedRows(),
            counted,
            context.willWriteLock(),
            true);
    Intent settled = draft.check(observed, options, findings).intent();
    FactChecks.servers(servers.servers(), settled, findings);
    unknownFits(context, settled, observed);

    PathProbe.check(context);
    SubmissionProbe.check(context);
    MentionProbe mentions =
        MentionProbe.of(
            context,
            servers.executables(),
            recipe == null
                ? Optional.empty()
                : findClient.get().map(client -> client.runtime().pythonExecutable()));

    // Steps that are slow or use disk space come last, and run only if the run is otherwise valid.
    Optional<ClientProbe> client = findClient.get();
    BuilderProbe.Found found =
        new BuilderProbe.Found(
            context.previous().map(Lock::columnGraph).orElse(null),
            new Handover(null, context.previous().map(Lock::originColumns).orElse(null), null));
    boolean needsOrigin = settled.shaping().lacksSplitBy();
    if (client.isPresent()
        && purpose != Purpose.TRIAL
        && (purpose != Purpose.PREVIEW || (needsOrigin && found.handover().origin() == null))) {
      found =
          BuilderProbe.check(
              context.with(settled), draft, client.get(), inputs, mentions, recipe, link);
      if (!findings.hasErrors()
          && found.graph() != null
          && (link.earlier() == null || link.earlier().rows() != null)) {
        ShapingChecks.splitBy(
            settled,
            new Located<>(Optional.ofNullable(found.handover().origin()), Place.nowhere()),
            findings);
      }
    } else {
      context.skip(BuilderProbe.CHECK, "{}", ClientProbe.absence(context));
    }
    Optional<Lock> lock = Optional.empty();
    if (context.willWriteLock()) {
      lock =
          Optional.of(
                  new Lock(
                      Packaged.VERSION,
                      files.catalogPath(),
                      files.folder(),
                      options.hostnames(),
                      site.binPath(),
                      site.gpusPerNode(),
                      Bundle.store(
                          context.host(),
                          context.profile().workspace(),
                          context.cache(),
                          context.progress()),
                      client.orElseThrow().runtime(),
                      client.orElseThrow().wheels().locked(),
                      servers.images(),
                      unlessEmpty(mentions.programs()),
                      providers.isEmpty() ? null : providers.stream().map(Located::value).toList(),
                      purpose == Purpose.TRIAL ? null : inputs.pins(),
                      unlessEmpty(inputs.seedRows()),
                      counted,
                      unlessEmpty(inputs.models()),
                      Host.architecture(),
                      site.cluster(),
                      mentions.keepsOldLock() ? null : mentions.pins(),
                      recipe,
                      found.graph(),
                      needsOrigin ? found.handover().origin() : null))
              .map(all -> draft.stage() == null ? all : draft.stage().leaveOpen(all));
    }
    return new Survey(
        new Checked(
            BuilderProbe.withoutGuesses(findings.diagnostics()).stream()
                .map(each -> site.dated(each, context.lockToReuse()))
                .toList(),
            List.copyOf(context.skipped())),
        lock,
        settled,
        recipe,
        found.handover());
  }

  private static void unknownFits(
      ProbeContext context, Intent settled, ObservedEnvironment observed) {
    List<MemoryBudget> budgets = observed.budgets(settled);
    for (int d = 0; d < budgets.size(); d++) {
      if (budgets.get(d) instanceof MemoryBudget.Unknown(String reason)) {
        context.skip(
            Words.fill("the fit of `{}`", settled.deployments().get(d).value().modelAlias()),
            "{}",
            reason);
      }
    }
  }

  private static <T> Supplier<T> once(Supplier<T> make) {
    List<T> made = new ArrayList<>();
    return () -> {
      if (made.isEmpty()) {
        made.add(make.get());
      }
      return made.getFirst();
    };
  }

  private static <T> @Nullable Map<String, T> unlessEmpty(Map<String, T> map) {
    return map.isEmpty() ? null : map;
  }
}
