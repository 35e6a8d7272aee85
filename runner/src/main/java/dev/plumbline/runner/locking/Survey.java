package dev.plumbline.runner.locking;

import dev.plumbline.checks.FactChecks;
import dev.plumbline.checks.SecretScan;
import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Draft;
import dev.plumbline.compiler.Options;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.resolve.Conditions;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Words;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One inspection of everything that a run names, with every rule applied to the facts found.
 *
 * @param lock present only if a lock was requested and there are no errors
 */
record Survey(Checked checked, Optional<Lock> lock) {
  static Survey of(
      RunFiles files,
      Authored authored,
      Options options,
      Purpose purpose,
      Optional<Lock> previous,
      Consumer<String> progress) {
    Findings findings = new Findings();
    Host host = files.host();
    Draft draft = Draft.withoutLock(authored, files.folder(), options, findings);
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

    // Secrets come first, so that none is sent to the Hub or shown as the name of a file.
    SecretScan secrets = draft.secretScan(findings);
    List<Located<HostedProvider>> providers = ProviderProbe.of(context, secrets);
    SecretProbe.check(context, providers, secrets);
    ClusterProbe site = ClusterProbe.of(context);
    ServerProbe servers = ServerProbe.of(context);
    InputProbe inputs = purpose == Purpose.TRIAL ? InputProbe.NONE : InputProbe.of(context);
    Conditions conditions =
        new Conditions(
            site.cluster(),
            site.gpusPerNode() == null
                ? null
                : new Located<>(site.gpusPerNode(), draft.intent().gpusPerNode().place()),
            Host.architecture(),
            servers.images(),
            inputs.models(),
            inputs.seedRows(),
            context.willWriteLock(),
            true);
    Intent settled = draft.check(conditions, findings).intent();
    FactChecks.servers(servers.servers(), settled, findings);
    unknownFits(context, settled, conditions);

    PathProbe.check(context);
    SubmissionProbe.check(context);
    MentionProbe mentions = MentionProbe.of(context, servers.executables());

    // Steps that are slow or use disk space come last, and run only if the run is otherwise valid.
    Optional<Lock> lock = Optional.empty();
    try (Folders.Scratch scratch = Folders.Scratch.temporary(host)) {
      Optional<ClientRuntime> runtime = PythonProbe.of(context);
      Optional<WheelProbe> wheels =
          runtime.flatMap(
              python -> WheelProbe.of(context, python, authored.neighbours(), scratch.path()));
      if (wheels.isPresent() && purpose != Purpose.TRIAL) {
        BuilderProbe.check(context, runtime.orElseThrow(), wheels.get().files(), inputs, mentions);
      } else {
        context.skip(
            BuilderProbe.CHECK,
            findings.hasErrors()
                ? "other errors come first"
                : "no Python here has Data Designer yet; `plumb lock` installs it");
      }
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
                    Bundle.store(host, context.profile().workspace(), context.cache(), progress),
                    runtime.orElseThrow(),
                    wheels.orElseThrow().locked(),
                    servers.images(),
                    unlessEmpty(mentions.programs()),
                    providers.isEmpty() ? null : providers.stream().map(Located::value).toList(),
                    purpose == Purpose.TRIAL ? null : inputs.pins(),
                    unlessEmpty(inputs.seedRows()),
                    unlessEmpty(inputs.models()),
                    Host.architecture(),
                    site.cluster(),
                    mentions.keepsOldLock() ? null : mentions.pins()));
      }
    } catch (RunnerException exception) {
      findings.add(exception.toDiagnostic(""));
    }
    return new Survey(
        new Checked(
            BuilderProbe.withoutGuesses(findings.diagnostics()).stream()
                .map(each -> site.dated(each, context.lockToReuse()))
                .toList(),
            List.copyOf(context.skipped())),
        lock);
  }

  private static void unknownFits(ProbeContext context, Intent settled, Conditions conditions) {
    List<MemoryBudget> budgets = conditions.budgets(settled);
    for (int d = 0; d < budgets.size(); d++) {
      if (budgets.get(d) instanceof MemoryBudget.Unknown(String reason)) {
        context.skip(
            Words.fill("the fit of `{}`", settled.deployments().get(d).value().modelAlias()),
            "{}",
            reason);
      }
    }
  }

  private static <T> @Nullable Map<String, T> unlessEmpty(Map<String, T> map) {
    return map.isEmpty() ? null : map;
  }
}
