package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Client;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.InputBindings;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Keep;
import dev.plumbline.config.Output;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Retry;
import dev.plumbline.config.Shaping;
import dev.plumbline.config.Submission;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.document.LazyList;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.plan.Reuse;
import dev.plumbline.platform.Platform;
import dev.plumbline.servers.ServedModel;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked for, with the places to report errors on: the parts of a run file and profile
 * that a plan keeps. The checks take this type, so they work for both a run file and a stored plan.
 *
 * @param deployments those that the jobs start
 * @param external those whose servers someone else starts
 * @param builder null where it is unreadable, or stored outside the plan being read
 * @param aliases the builder's aliases; null if the builder is too broken to determine them
 * @param gpusPerNode 0 for a job without GPUs
 * @param tensorParallel of each deployment, with {@code auto} resolved
 * @param sourceRoot what relative paths resolve against, if anything
 * @param runId null where it is yet to be derived
 * @param reuse if set, {@code deployments} lacks those that it lists as idle
 */
public record Intent(
    Located<Invocation> invocation,
    Located<Client> client,
    Place deploymentList,
    List<Located<Deployment>> deployments,
    List<Located<Deployment>> external,
    Located<ArrayTasks> arrayTasks,
    Located<Submission> submission,
    @Nullable Retry retry,
    Located<Keep> keep,
    @Nullable Located<Output> output,
    @Nullable Builder builder,
    @Nullable Located<List<String>> aliases,
    Located<Profile> profile,
    Located<Integer> gpusPerNode,
    List<Integer> tensorParallel,
    Located<Optional<AbsolutePath>> sourceRoot,
    @Nullable RunId runId,
    @Nullable Reuse reuse) {

  private static final Pattern NEEDLESS_PARTS = Pattern.compile("/\\.?(?=/|$)");

  public Intent withSizes(Located<Integer> gpus, List<Integer> replicaSizes) {
    return new Intent(
        invocation,
        client,
        deploymentList,
        deployments,
        external,
        arrayTasks,
        submission,
        retry,
        keep,
        output,
        builder,
        aliases,
        profile,
        gpus,
        replicaSizes,
        sourceRoot,
        runId,
        reuse);
  }

  public Shaping shaping() {
    return output == null ? Shaping.NONE : output.value().shaping();
  }

  /** The same run without the deployments that serve none of these aliases. */
  public Intent serving(Invocation narrowed, Collection<String> used) {
    UnaryOperator<List<Located<Deployment>>> narrow =
        all ->
            all.stream()
                .flatMap(each ->
                    each
                        .value()
                        .serving(used)
                        .map(left -> new Located<>(left, each.place()))
                        .stream())
                .toList();
    List<Located<Deployment>> started = narrow.apply(deployments);
    return new Intent(
        new Located<>(narrowed, invocation.place()),
        client,
        deploymentList,
        started,
        narrow.apply(external),
        arrayTasks,
        submission,
        retry,
        keep,
        output,
        builder,
        aliases,
        profile,
        started.isEmpty() ? new Located<>(0, gpusPerNode.place()) : gpusPerNode,
        started.stream().map(each -> each.value().topology().tensorParallelOr(1)).toList(),
        sourceRoot,
        runId,
        reuse);
  }

  public Intent withBuilder(Builder known, @Nullable Located<List<String>> itsAliases) {
    return new Intent(
        invocation,
        client,
        deploymentList,
        deployments,
        external,
        arrayTasks,
        submission,
        retry,
        keep,
        output,
        known,
        itsAliases,
        profile,
        gpusPerNode,
        tensorParallel,
        sourceRoot,
        runId,
        reuse);
  }

  public Intent with(Invocation otherInvocation, @Nullable Output otherOutput) {
    return new Intent(
        new Located<>(otherInvocation, invocation.place()),
        client,
        deploymentList,
        deployments,
        external,
        arrayTasks,
        submission,
        retry,
        keep,
        output == null || otherOutput == null ? output : new Located<>(otherOutput, output.place()),
        builder,
        aliases,
        profile,
        gpusPerNode,
        tensorParallel,
        sourceRoot,
        runId,
        reuse);
  }

  /**
   * The same run with rows of an earlier one, and without the deployments that it then does not
   * need.
   */
  public Intent reusing(Reuse rows) {
    List<Integer> started = started(rows);
    return new Intent(
        invocation,
        client,
        deploymentList,
        started.stream().map(deployments::get).toList(),
        external,
        arrayTasks,
        submission,
        retry,
        keep,
        output,
        builder,
        aliases,
        profile,
        started.isEmpty() ? new Located<>(0, gpusPerNode.place()) : gpusPerNode,
        started.stream().map(tensorParallel::get).toList(),
        sourceRoot,
        runId,
        rows);
  }

  /** The positions of the deployments that are still needed with these rows. */
  public List<Integer> started(Reuse rows) {
    return IntStream.range(0, deployments.size())
        .filter(d -> !rows.isIdle(deployments.get(d).value().modelAlias()))
        .boxed()
        .toList();
  }

  public List<Located<Deployment>> allDeployments() {
    return Stream.concat(deployments.stream(), external.stream()).toList();
  }

  /** The GPUs that a job asks for on each node. It must ask for the same number on all of them. */
  public int gpusAsked() {
    int all = gpusPerNode.value();
    return deployments.stream()
        .map(each -> each.value().resources())
        .mapToInt(
            each -> each.isPartOfNode() ? Math.min(all, requireNonNull(each.gpusPerNode())) : all)
        .max()
        .orElse(all);
  }

  public Platform platform() {
    return Platform.of(profile.value());
  }

  /** The run's Slurm options, with unset options taken from the profile. */
  public JobOptions jobOptions() {
    return submission.value().options().orElse(profile.value().scheduler().options());
  }

  /** Where the option is set, or else where the run file would set it. */
  public Place placeOfOption(String key) {
    Place inProfile = profile.at("scheduler", key);
    return !submission.at(key).isSet() && inProfile.isSet() ? inProfile : submission.at(key);
  }

  /** Empty for a hosted model, and for a server whose use of a model's files is not known. */
  public Optional<ServedModel> servedModel(String alias, Map<String, LockedModel> models) {
    return deployments.stream()
        .filter(each -> each.value().serves(alias))
        .flatMap(each ->
            ServerKind.of(each.value().server())
                .served(each, models.get(modelKey(each.value())))
                .stream())
        .findFirst();
  }

  /** The key of a deployment's model in the lock. */
  public String modelKey(Deployment deployment) {
    return modelPath(deployment).map(AbsolutePath::text).orElseGet(deployment::pinKey);
  }

  /** The seed that the job reads from disk: the run's, or else the builder's own. */
  public Optional<Located<AbsolutePath>> seedOnDisk() {
    return resolve(seedPath())
        .map(path -> new Located<>(path, seedPathPlace()))
        .or(() ->
            buildersOwnSeedPath()
                .map(path -> new Located<>(path, requireNonNull(builder).seedPath())));
  }

  public Optional<AbsolutePath> resolve(@Nullable AuthoredPath path) {
    return path == null ? Optional.empty() : path.resolve(sourceRoot.value().orElse(null));
  }

  public Optional<AbsolutePath> modelPath(Deployment deployment) {
    return deployment.model().path().flatMap(this::resolve);
  }

  public @Nullable AuthoredPath seedPath() {
    return invocation.value().inputBindings().seedPath();
  }

  public Place seedPathPlace() {
    return invocation.at("input_bindings", "seed_path");
  }

  public AbsolutePath managedAssets() {
    return resolve(invocation.value().inputBindings().managedAssetsPath())
        .orElseGet(profile.value().workspace()::managedAssets);
  }

  /** The seed that the builder names, if the run does not replace it. */
  public Optional<Located<String>> buildersOwnSeed() {
    String path = builder == null || seedPath() != null ? null : builder.seedPath().string();
    return path == null
        ? Optional.empty()
        : Optional.of(new Located<>(path, requireNonNull(builder).seedPath()));
  }

  /** The path of the builder's seed, if the seed is on disk and its path can be resolved. */
  public Optional<AbsolutePath> buildersOwnSeedPath() {
    // Unlike a run file, a builder may write the path in any form that Python accepts.
    return buildersOwnSeed()
        .map(seed -> NEEDLESS_PARTS.matcher(seed.value()).replaceAll(""))
        .filter(path -> requireNonNull(builder).seedIsOnDisk() && AuthoredPath.FORMAT.accepts(path))
        .flatMap(path -> resolve(new AuthoredPath(path)));
  }

  /** The key under which the builder's seed is pinned. */
  public @Nullable String seedPinKey() {
    return buildersOwnSeedPath()
        .map(AbsolutePath::text)
        .or(() -> buildersOwnSeed().map(Located::value))
        .orElse(null);
  }

  /** The key of the pin of the seed that the run uses, which is the run's or else the builder's. */
  public Optional<String> usedSeedKey() {
    return resolve(seedPath()).map(AbsolutePath::text).or(() -> Optional.ofNullable(seedPinKey()));
  }

  /**
   * The builder's seed path, only if the plan must state it because the builder's path is relative.
   */
  public @Nullable AbsolutePath relocatedSeed() {
    boolean isRelative =
        buildersOwnSeed().filter(seed -> !seed.value().startsWith("/")).isPresent();
    return isRelative ? buildersOwnSeedPath().orElse(null) : null;
  }

  /** The input paths of the run file itself. */
  public List<Located<AuthoredPath>> inputPaths() {
    List<Located<AuthoredPath>> paths = new ArrayList<>();
    InputBindings bindings = invocation.value().inputBindings();
    if (bindings.seedPath() != null) {
      paths.add(new Located<>(bindings.seedPath(), seedPathPlace()));
    }
    if (bindings.managedAssetsPath() != null) {
      paths.add(
          new Located<>(
              bindings.managedAssetsPath(),
              invocation.at("input_bindings", "managed_assets_path")));
    }
    for (Located<Deployment> deployment : deployments) {
      deployment
          .value()
          .model()
          .path()
          .ifPresent(path -> paths.add(new Located<>(path, deployment.at("model"))));
    }
    keep.items("not_in", Keep::notIn)
        .forEach(each -> paths.add(each.part("path", Keep.NotIn::path)));
    return paths;
  }

  /** The builder's aliases that no deployment serves, in the builder's order. */
  public List<String> hostedAliases() {
    Set<String> hosted = new LinkedHashSet<>(aliases == null ? List.of() : aliases.value());
    allDeployments().forEach(deployment -> deployment.value().aliases().forEach(hosted::remove));
    hosted.removeIf(alias -> reuse != null && reuse.isIdle(alias));
    return List.copyOf(hosted);
  }

  /**
   * The providers of the hosted aliases in order, each with its first alias and the place where
   * that alias names the provider.
   */
  public Map<String, Located<String>> aliasesByProvider() {
    Map<String, Place> models = builder == null ? Map.of() : builder.modelsByAlias();
    Map<String, Located<String>> first = new LinkedHashMap<>();
    for (String alias : hostedAliases()) {
      Place provider = models.getOrDefault(alias, Place.nowhere()).at("provider");
      if (provider.string() != null) {
        first.putIfAbsent(provider.spelling(), new Located<>(alias, provider));
      }
    }
    return first;
  }

  /**
   * Whether a column uses a model of this provider. Data Designer's default aliases are often
   * unused.
   */
  public boolean usesProvider(String name) {
    Builder known = requireNonNull(builder);
    Map<String, Place> models = known.modelsByAlias();
    return hostedAliases().stream()
        .anyMatch(alias ->
            name.equals(models.getOrDefault(alias, Place.nowhere()).at("provider").string())
                && known.uses(alias));
  }

  /**
   * This key in every deployment, for a finding that depends on all deployments, or on there being
   * none.
   */
  public List<Place> inEveryDeployment(String key) {
    return new LazyList<>(
        Math.max(1, deployments.size() + external.size()), d -> deploymentList.at(d).at(key));
  }

  /** For a finding that depends on which aliases have a deployment. */
  public List<Place> placesOfAliases() {
    return Stream.of("model_alias", "also_serves")
        .map(this::inEveryDeployment)
        .flatMap(List::stream)
        .toList();
  }
}
