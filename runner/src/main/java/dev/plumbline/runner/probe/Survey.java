package dev.plumbline.runner.probe;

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
import dev.plumbline.runner.files.Folders;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Memo;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.files.Packaged;
import dev.plumbline.runner.files.RunFiles;
import dev.plumbline.runner.workspace.Bundle;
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
 * One look at all that a run names, with every rule applied to what was seen.
 *
 * @param lock only if one was asked for, and nothing is wrong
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
    Visit visit =
        new Visit(
            host,
            draft.intent(),
            purpose,
            previous,
            new Memo(host),
            findings,
            new LinkedHashSet<>(),
            progress);

    // Secrets come first, so that none is sent to the Hub or shown as the name of a file.
    SecretScan secrets = draft.secretScan(findings);
    List<Located<HostedProvider>> providers = ProviderProbe.of(visit, secrets);
    SecretProbe.check(visit, providers, secrets);
    ClusterProbe site = ClusterProbe.of(visit);
    ServerProbe servers = ServerProbe.of(visit);
    InputProbe inputs = InputProbe.of(visit);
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
            visit.makes());
    Intent settled = draft.check(conditions, findings).intent();
    FactChecks.servers(servers.servers(), settled, findings);
    unknownFits(visit, settled, conditions);

    PathProbe.check(visit);
    MentionProbe mentions = MentionProbe.of(visit, servers.executables());

    // What is slow or takes up room comes last, and is made only for a run that is otherwise sound.
    Optional<Lock> lock = Optional.empty();
    try (Folders.Scratch scratch = Folders.Scratch.temporary(host)) {
      Optional<ClientRuntime> runtime = PythonProbe.of(visit);
      Optional<WheelProbe> wheels =
          runtime.flatMap(
              python -> WheelProbe.of(visit, python, authored.neighbours(), scratch.path()));
      if (wheels.isPresent()) {
        BuilderProbe.check(visit, runtime.orElseThrow(), wheels.get().files(), inputs, mentions);
      } else {
        visit.skip(
            BuilderProbe.CHECK,
            findings.hasErrors()
                ? "other errors come first"
                : "no Python here has Data Designer yet; `plumb lock` installs it");
      }
      if (visit.makes()) {
        lock =
            Optional.of(
                new Lock(
                    Packaged.VERSION,
                    files.catalogPath(),
                    files.folder(),
                    options.hostnames(),
                    site.binPath(),
                    site.gpusPerNode(),
                    Bundle.store(host, visit.profile().workspace(), visit.memo(), progress),
                    runtime.orElseThrow(),
                    wheels.orElseThrow().locked(),
                    servers.images(),
                    unlessEmpty(mentions.programs()),
                    providers.isEmpty() ? null : providers.stream().map(Located::value).toList(),
                    inputs.pins(),
                    unlessEmpty(inputs.seedRows()),
                    unlessEmpty(inputs.models()),
                    Host.architecture(),
                    site.cluster(),
                    mentions.keepsOldLock() ? null : mentions.pins()));
      }
    } catch (Obstacle obstacle) {
      findings.add(obstacle.about(""));
    }
    return new Survey(
        new Checked(
            BuilderProbe.withoutGuesses(findings.diagnostics()).stream()
                .map(each -> site.dated(each, visit.keptSite()))
                .toList(),
            List.copyOf(visit.skipped())),
        lock);
  }

  private static void unknownFits(Visit visit, Intent settled, Conditions conditions) {
    List<MemoryBudget> budgets = conditions.budgets(settled);
    for (int d = 0; d < budgets.size(); d++) {
      if (budgets.get(d) instanceof MemoryBudget.Unknown(String reason)) {
        visit.skip(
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
