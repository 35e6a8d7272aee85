package dev.plumbline.checks.invariants;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.ImageReference;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.resolve.PinnedInput;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks that the facts that a plan takes from the lock are valid and belong to this run. */
public final class FactChecks {
  public static final String LOCK_AGAIN = "run `plumb lock`";

  private FactChecks() {}

  public static void check(Intent intent, LockedFacts facts, Findings findings) {
    bundle(facts.runtimeBundle(), intent.profile(), findings);
    binPath(facts.schedulerBinPath(), intent.profile(), findings);
    runtime(facts.clientRuntime(), intent.profile(), findings);
    servers(facts.servers(), intent, findings);
    facts.providers().forEach(provider -> provider(provider, intent, findings));
    if (facts.pins() != null) {
      pins(facts.pins(), intent, findings);
    }
  }

  /** {@code servers} has one entry for each deployment. */
  public static void servers(List<LockedFacts.Server> servers, Intent intent, Findings findings) {
    Set<String> seen = new HashSet<>();
    for (int d = 0; d < servers.size(); d++) {
      Located<LockedImage> image = servers.get(d).image();
      Located<Server> server = intent.deployments().get(d).part("server", Deployment::server);
      if (image != null && seen.add(image.place().pointer())) {
        image(image, server, intent, findings);
      }
      if (image != null) {
        serverType(image, server, findings);
      }
    }
  }

  private static void bundle(
      Located<ArtifactReference> bundle, Located<Profile> profile, Findings findings) {
    AbsolutePath folder = profile.value().workspace().runtime();
    String name = bundle.value().sha256() + ".tar.gz";
    if (!bundle.value().path().isBelow(folder)) {
      findings
          .report(Code.LOCK_BUNDLE, bundle.at("path"), "the runtime bundle is not in `{}`", folder)
          .beside(profile.at("workspace_root"), "the workspace is set here")
          .help("a lock belongs to one workspace: {}", LOCK_AGAIN);
    } else if (!bundle.value().path().lastPart().equals(name)) {
      findings
          .report(
              Code.LOCK_BUNDLE,
              bundle.at("path"),
              "the runtime bundle is not named after its digest")
          .beside(bundle.at("sha256"), "the name would be this and `.tar.gz`")
          .help(LOCK_AGAIN);
    }
  }

  private static void binPath(
      @Nullable Located<AbsolutePath> locked, Located<Profile> profile, Findings findings) {
    AbsolutePath wanted = profile.value().scheduler().binPath();
    if (locked != null && wanted != null && !locked.value().equals(wanted)) {
      findings
          .report(
              Code.LOCK_BIN_PATH,
              locked.place(),
              "Slurm was found in `{}`, but the profile says `{}`",
              locked.value(),
              wanted)
          .beside(profile.at("scheduler", "bin_path"), "it says so here")
          .help(LOCK_AGAIN);
    }
  }

  private static void runtime(
      Located<ClientRuntime> located, Located<Profile> profile, Findings findings) {
    ClientRuntime runtime = located.value();
    sorted(
        Code.LOCK_RUNTIME,
        located.items("distributions", ClientRuntime::distributions),
        Distribution::name,
        findings);
    if (findings.isValid(located.place())
        && !runtime.contentDigest().equals(runtime.runtimeSha256())) {
      findings
          .report(
              Code.LOCK_RUNTIME,
              located.at("runtime_sha256"),
              "this is not the digest of the client runtime, which is {}",
              runtime.contentDigest())
          .help("the lock has been edited: {}", LOCK_AGAIN);
    }
    AbsolutePath wanted = profile.value().python();
    if (wanted != null && !wanted.equals(runtime.pythonExecutable())) {
      findings
          .report(
              Code.LOCK_RUNTIME,
              located.at("python_executable"),
              "the lock describes another Python than the profile's `{}`",
              wanted)
          .beside(profile.at("python"), "the profile chooses it here")
          .help(LOCK_AGAIN);
    }
  }

  public static <T> void sorted(
      Code code, List<Located<T>> items, Function<T, String> name, Findings findings) {
    for (int i = 1; i < items.size(); i++) {
      String previous = name.apply(items.get(i - 1).value());
      String next = name.apply(items.get(i).value());
      if (previous.compareTo(next) >= 0) {
        findings
            .report(
                code,
                items.get(i).at("name"),
                "`{}` follows `{}`, but packages must be sorted by name, without duplicates",
                next,
                previous)
            .given(items.get(i - 1).at("name"))
            .help(LOCK_AGAIN);
        return;
      }
    }
  }

  private static void image(
      Located<LockedImage> located, Located<Server> server, Intent intent, Findings findings) {
    LockedImage image = located.value();
    Located<AbsolutePath> file = located.part("path", LockedImage::path);
    AbsolutePath wanted = server.value().image() == null ? null : server.value().image().path();
    if (!image.sha256().equals(image.inspection().sqshSha256())) {
      findings
          .report(
              Code.LOCK_IMAGE_FACTS,
              located.at("sha256"),
              "the inspection is of another file than this one")
          .beside(located.at("inspection", "sqsh_sha256"), "the inspected file has this digest")
          .help(LOCK_AGAIN);
    }
    if (wanted != null && !wanted.equals(image.path())) {
      findings
          .report(
              Code.LOCK_IMAGE_FACTS,
              file.place(),
              "the image `{}` is locked as another file",
              wanted)
          .beside(server.at("image", "path"), "the run asks for it here")
          .help(LOCK_AGAIN);
    } else if (!ImageReference.isImageFile(image.path().text())) {
      findings
          .report(
              Code.LOCK_IMAGE_FACTS, file.place(), "an image's path must end in `.sqsh` or `.sif`")
          .help(LOCK_AGAIN);
    } else if (wanted == null) {
      ServerChecks.imageFormat(file, intent.profile(), findings);
    }
    OutputChecks.clearOfImage(file, intent, findings);
  }

  private static void serverType(
      Located<LockedImage> image, Located<Server> server, Findings findings) {
    ServerType found = image.value().inspection().serving().serverType();
    ServerKind kind = ServerKind.of(server.value());
    if (!kind.runsInImageOf(found)) {
      findings
          .report(
              Code.LOCK_IMAGE_FACTS,
              image.at("inspection", "inspection", "server_type"),
              "the image holds a server of type `{}`, not `{}`",
              found,
              kind.type())
          .beside(server.at("type"), "the run asks for that here")
          .help("use an image of that server, or change `server.type`");
    }
  }

  public static void provider(Located<HostedProvider> located, Intent intent, Findings findings) {
    HostedProvider provider = located.value();
    ClientChecks.endpoint(
        Code.HOSTED_PROVIDER, located.part("endpoint", HostedProvider::endpoint), findings);
    for (Located<Deployment> deployment : intent.allDeployments()) {
      if (deployment.value().aliases().stream()
          .anyMatch(alias -> provider.name().equals("slurm-" + alias))) {
        findings
            .report(
                Code.HOSTED_PROVIDER,
                located.at("name"),
                "`{}` is the name that the job gives to a deployment",
                provider.name())
            .beside(deployment.at("model_alias"), "this is that deployment")
            .help("rename the provider");
      }
    }
  }

  private static void pins(Located<Map<String, Pin>> pins, Intent intent, Findings findings) {
    Set<String> seen = new HashSet<>();
    for (PinnedInput input : PinnedInput.of(intent)) {
      if (seen.add(input.key())) {
        pinFault(input, pins.value().get(input.key()))
            .ifPresent(fault ->
                findings
                    .report(Code.LOCK_PINS, pins.at(input.key()), "`{}` {}", input.key(), fault)
                    .beside(input.place(), "the run uses it here")
                    .given(input.grounds())
                    .help(LOCK_AGAIN));
      }
    }
  }

  private static Optional<String> pinFault(PinnedInput input, @Nullable Pin pin) {
    if (pin == null) {
      return Optional.of("has no pin, so its content could change under the run");
    }
    if (input.onDisk() != pin instanceof Pin.Content) {
      return Optional.of(
          input.onDisk()
              ? "is on disk, so its pin must be a `sha256`"
              : "is on the Hub, so its pin must be a `commit`");
    }
    String revision = input.key().substring(input.key().lastIndexOf('@') + 1);
    return pin instanceof Pin.Commit commit
            && Pin.Commit.FORMAT.accepts(revision)
            && !commit.commit().equals(revision)
        ? Optional.of("is pinned to another commit than the one it names")
        : Optional.empty();
  }
}
