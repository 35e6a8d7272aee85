package dev.plumbline.compiler;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.invariants.FactChecks;
import dev.plumbline.checks.policy.PinChecks;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.GpusPerNode;
import dev.plumbline.config.ImageReference;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ExtraInputs;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.JobRequest;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.resolve.Pinning;
import dev.plumbline.resolve.SecretUses;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks the facts that this run needs out of a lock, and reports those that are not there. */
record LockLookup(Intent intent, Located<Lock> lock, Findings findings) {
  /**
   * Whether the lock and the profile agree on the GPUs per node, and at least one gives the number.
   */
  static void gpus(Intent intent, Located<Lock> lock, Findings findings) {
    Place place = intent.gpusPerNode().place();
    GpusPerNode declared = intent.profile().value().gpusPerNode();
    Integer seen = lock.value().gpusPerNode();
    if (seen != null && seen != declared.orIfAuto(seen)) {
      findings
          .report(
              Code.LOCK_GPUS,
              lock.at("gpus_per_node"),
              "the nodes report {}, but the profile says {}",
              Words.count(seen, "GPU"),
              declared.orIfAuto(seen))
          .beside(place, "it says so here")
          .help("correct the profile, or {}", FactChecks.LOCK_AGAIN);
      findings.markInvalid(place);
    } else if (seen == null
        && declared == GpusPerNode.Word.AUTO
        && !intent.deployments().isEmpty()) {
      findings
          .report(
              Code.LOCK_GPUS,
              lock.at("gpus_per_node"),
              "the lock does not say how many GPUs a node has")
          .beside(place, "the profile leaves that to the lock")
          .help("write the number in the profile, or {}", FactChecks.LOCK_AGAIN);
    }
  }

  static LockedFacts facts(
      Intent intent, Located<Lock> lock, ObservedEnvironment observed, Findings findings) {
    // A lock of data-designer-slurm, or of a release without `allow`, keeps giving its plan.
    if (!observed.hasPins() || lock.value().packageVersion().equals(Lock.FIRST_RELEASE)) {
      findings.tolerate();
    }
    Optional<JobRequest> job = observed.request(intent).filter(_ -> !findings.hasErrors());
    LockLookup lookup = new LockLookup(intent, lock, findings);
    AbsolutePath binPath = lock.value().schedulerBinPath();
    List<LockedFacts.Server> servers =
        intent.deployments().stream()
            .map(each -> lookup.server(each.part("server", Deployment::server)))
            .toList();
    List<Located<HostedProvider>> providers = lookup.providers();
    return new LockedFacts(
        lock.value().packageVersion(),
        lock.part("runtime_bundle", Lock::runtimeBundle),
        binPath == null ? null : new Located<>(binPath, lock.at("scheduler_bin_path")),
        lock.part("client_runtime", Lock::clientRuntime),
        servers,
        providers,
        lookup.pins(),
        new LockedFacts.Sizing(
            job.map(JobRequest::defaults).orElse(JobOptions.NONE),
            job.map(request -> request.queue(observed.architecture())).orElse(null),
            observed.budgets(intent)),
        lookup.extraInputs(providers));
  }

  private ExtraInputs extraInputs(List<Located<HostedProvider>> providers) {
    List<VariableName> secrets =
        SecretUses.inText(intent, providers).stream().map(Located::value).distinct().toList();
    Map<String, Pin> pins = lock.value().extraPins();
    // No run that such a lock has started can have `not_in`.
    if ((pins == null && intent.keep().value().notIn().isEmpty()) || lock.value().pins() == null) {
      if (lock.value().pins() != null) {
        // A program is still found on PATH, as it was when such a lock was written.
        PinChecks.warnOfOldLock(
            Mentions.of(intent).stream()
                .filter(each -> !(each instanceof Mention.Program))
                .toList(),
            findings);
      }
      return new ExtraInputs(Map.of(), Map.of(), secrets);
    }
    Pinning pinning =
        Pinning.of(
            intent,
            requireNonNullElse(pins, Map.of()),
            requireNonNullElse(lock.value().executables(), Map.of()));
    for (Mention mention : pinning.missing()) {
      findings
          .report(
              Code.LOCK_PINS,
              lock.at("extra_pins", mention.key()),
              "`{}` has no pin, so its content could change under the run",
              mention.key())
          .beside(mention.place(), "the run uses it here")
          .given(intent.sourceRoot().place())
          .help(FactChecks.LOCK_AGAIN);
    }
    return new ExtraInputs(pinning.pins(), pinning.arguments(), secrets)
        .ofDeployments(intent.deployments().stream().map(each -> each.place().index()).toList());
  }

  private LockedFacts.Server server(Located<Server> server) {
    return intent.profile().value().usesContainers()
        ? new LockedFacts.Server(image(server), null)
        : new LockedFacts.Server(null, executable(server));
  }

  private @Nullable Located<LockedImage> image(Located<Server> server) {
    ImageReference reference = server.value().image();
    if (reference == null || !findings.isValid(server.at("image"))) {
      return null;
    }
    Map<String, LockedImage> images = lock.value().images();
    LockedImage image = images.get(reference.key());
    if (image == null) {
      findings
          .report(
              Code.LOCK_IMAGE,
              server.at("image", reference.name() != null ? "name" : "path"),
              "the lock has no image `{}`",
              reference.key())
          .showing(lock.at("images"), "its images are listed here")
          .given(lock.at("images", reference.key()), intent.profile().at("container_runtime"))
          .help("{}", suggest(reference.key(), images.keySet(), FactChecks.LOCK_AGAIN));
      findings.markInvalid(
          lock.at("images", reference.key())); // Report once, even if several deployments use it.
      return null;
    }
    return new Located<>(image, lock.at("images", reference.key()));
  }

  private @Nullable AbsolutePath executable(Located<Server> server) {
    String program = ServerKind.of(server.value()).program(server.value()).orElse(null);
    Map<String, AbsolutePath> found = requireNonNullElse(lock.value().executables(), Map.of());
    // A lock without pins cannot be run, and a warning has already said so.
    if (program != null && !found.containsKey(program) && lock.value().pins() != null) {
      findings
          .report(
              Code.LOCK_EXECUTABLE,
              lock.at("executables", program),
              "the lock does not say where `{}` is",
              program)
          .beside(server.at("type"), "this server needs it")
          .given(server.at("command"), server.at("image"), intent.profile().at("container_runtime"))
          .help("put it on PATH and {}", FactChecks.LOCK_AGAIN);
    }
    return program == null ? null : found.get(program);
  }

  private List<Located<HostedProvider>> providers() {
    Place list = lock.at("hosted_model_providers");
    Map<String, List<Located<HostedProvider>>> known = new LinkedHashMap<>();
    Located.each(
            requireNonNullElse(lock.value().hostedModelProviders(), List.<HostedProvider>of()),
            list)
        .forEach(provider ->
            known.computeIfAbsent(provider.value().name(), _ -> new ArrayList<>()).add(provider));
    List<Located<HostedProvider>> used = new ArrayList<>();
    for (Map.Entry<String, Located<String>> first : intent.aliasesByProvider().entrySet()) {
      if (findings.isFull()) {
        break;
      }
      String name = first.getKey();
      String alias = first.getValue().value();
      Place use = first.getValue().place();
      List<Located<HostedProvider>> entries = known.getOrDefault(name, List.of());
      if (entries.size() == 1) {
        used.add(entries.getFirst());
      } else if (!entries.isEmpty() || intent.usesProvider(name)) {
        findings
            .report(
                Code.LOCK_PROVIDER,
                use,
                "`{}` has no deployment, so it is hosted, but the lock has {} named `{}`",
                alias,
                entries.isEmpty() ? "no provider" : entries.size() + " providers",
                name)
            .beside(list, "its providers are listed here")
            .given(intent.placesOfAliases())
            .help(
                "{}",
                entries.isEmpty()
                    ? suggest(
                        name,
                        known.keySet(),
                        "add a deployment for the alias, or the provider to the lock")
                    : "keep one provider of that name");
      }
    }
    return List.copyOf(used);
  }

  private @Nullable Located<Map<String, Pin>> pins() {
    Map<String, Pin> all = lock.value().pins();
    if (all == null) {
      findings
          .report(
              Code.LOCK_UNPINNED,
              lock.at("pins"),
              "the lock has no `pins`, so the plan can be compared but not run")
          .help("pin each model and seed under `pins`");
      return null;
    }
    return new Located<>(all, lock.at("pins"));
  }

  private static String suggest(String written, Set<String> known, String otherwise) {
    return Spelling.didYouMean(written, known).orElse(otherwise);
  }
}
