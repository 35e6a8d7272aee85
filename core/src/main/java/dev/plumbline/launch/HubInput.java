package dev.plumbline.launch;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.servers.ExtraModel;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.wire.Download;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Files of one commit on the Hub that a run's jobs read.
 *
 * @param revision the branch or tag that the commit was locked from
 * @param pattern for a seed, which of the repository's files it is
 */
public record HubInput(
    Download.Part part, String name, String revision, String commit, String pattern) {
  public static final Pattern SEED =
      Pattern.compile("(?:hf://)?datasets/([^/@]+/[^/@]+)(?:@([^/]+))?(?:/(.*))?");

  public static List<HubInput> allOf(ResolvedPlan plan) {
    return Stream.concat(
            plan.deployments().stream().flatMap(each -> of(plan, each).stream()),
            seed(plan).stream())
        .distinct()
        .toList();
  }

  /** What a deployment's servers read from the user's Hub cache. */
  public static List<HubInput> of(ResolvedPlan plan, ResolvedDeployment deployment) {
    return needed(plan, deployment).stream().flatMap(Optional::stream).toList();
  }

  /**
   * Whether a deployment's servers use the Hub, and would load the same files from the cache alone.
   */
  public static boolean canBeOffline(ResolvedPlan plan, ResolvedDeployment deployment) {
    Server server = deployment.authored().server();
    ServerKind kind = ServerKind.of(server);
    List<Optional<HubInput>> needed = needed(plan, deployment);
    return !needed.isEmpty()
        && needed.stream().allMatch(Optional::isPresent)
        && !kind.hasOwnCache(server)
        && !kind.mayNeedHub(deployment.authored());
  }

  /** An item is empty if it has no pin. */
  private static List<Optional<HubInput>> needed(ResolvedPlan plan, ResolvedDeployment deployment) {
    Server server = deployment.authored().server();
    ServerKind kind = ServerKind.of(server);
    Map<String, Pin> extra = plan.extraInputs().pins();
    List<Optional<HubInput>> needed = new ArrayList<>();
    kind.extraModels(server).stream()
        .filter(ExtraModel::isOnHub)
        .forEach(each -> needed.add(pinned(Download.Part.MODEL, each.hubKey(), extra)));
    if (kind.hasOwnCache(server)) {
      return needed;
    }
    if (deployment.modelOnDisk().isEmpty()) {
      needed.add(
          pinned(
              Download.Part.MODEL, deployment.pinKey(), requireNonNullElse(plan.pins(), Map.of())));
    }
    kind.extraRepositories(deployment.authored())
        .forEach(each -> needed.add(pinned(Download.Part.SETTINGS, each.hubKey(), extra)));
    return needed;
  }

  public static Optional<HubInput> seed(ResolvedPlan plan) {
    String key = requireNonNullElse(plan.builder().seedPin(), "");
    Matcher path = SEED.matcher(key);
    return path.matches()
            && plan.pins() != null
            && plan.pins().get(key) instanceof Pin.Commit(String commit)
        ? Optional.of(
            new HubInput(
                Download.Part.SEED,
                path.group(1),
                requireNonNullElse(path.group(2), "main"),
                commit,
                requireNonNullElse(path.group(3), "*")))
        : Optional.empty();
  }

  static Optional<HubInput> pinned(Download.Part part, String key, Map<String, Pin> pins) {
    String[] names = key.split("@", 2);
    return pins.get(key) instanceof Pin.Commit(String commit)
        ? Optional.of(
            new HubInput(part, names[0], names.length == 1 ? "main" : names[1], commit, "*"))
        : Optional.empty();
  }

  /** The Hub's word for the kind of repository. */
  public String kind() {
    return part == Download.Part.SEED ? "dataset" : "model";
  }

  /** Where the Hub's clients keep the commit's files. */
  public AbsolutePath snapshot(AbsolutePath cache) {
    return cache.resolve(folderInCache(kind(), name) + "/snapshots/" + commit);
  }

  /** The name of a repository's folder in a Hub cache. */
  public static String folderInCache(String kind, String name) {
    return kind + "s--" + name.replace("/", "--");
  }
}
