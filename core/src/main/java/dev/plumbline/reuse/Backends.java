package dev.plumbline.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the answers of a run's servers and tools depend on. Placement, time limits and concurrency
 * are left out.
 */
public record Backends(ResolvedPlan plan, Map<String, Pin> extraPins) {
  public static Backends of(ResolvedPlan plan) {
    return new Backends(plan, plan.extraInputs().pins());
  }

  /** Whether the plan's deployments include these, unchanged. */
  public boolean stillHas(List<Reuse.IdleDeployment> idle) {
    return idle.stream()
        .allMatch(each -> deploymentOf(each.alias()).equals(Optional.of(each.fingerprint())));
  }

  public Sha256 fingerprint(ResolvedDeployment deployment) {
    Node.Mapping authored = (Node.Mapping) Deployment.SHAPE.write(deployment.authored());
    Node.Mapping server =
        ((Node.Mapping) requireNonNull(authored.get("server")))
            .without(
                "image",
                "startup_timeout",
                "distributed_init_timeout",
                "lead_boot_standoff",
                "rank_launch_stagger",
                "readiness_path",
                "queue_backpressure");
    return Sha256.of(
        Canonical.COMPACT,
        Node.Mapping.EMPTY
            .with("model", Pin.SHAPE.write(pinOf(deployment)))
            .with("name", deployment.servedModelName())
            .with("server", server)
            .with(
                "image",
                deployment.image() == null ? "" : deployment.image().locked().sha256().hex())
            .with("executable", String.valueOf(deployment.executable()))
            .with("pins", pins(key -> isNamedIn(wordsOf(deployment), key))));
  }

  /**
   * The fingerprint of the deployment of this alias, whether the run starts it or not. Empty for a
   * hosted model.
   */
  Optional<Sha256> deploymentOf(String alias) {
    return Stream.of(
            plan.startedFor(alias).stream().map(this::fingerprint),
            plan.externalDeployments().stream()
                .filter(each -> each.serves(alias))
                .map(Backends::fingerprintOfExternal),
            Stream.ofNullable(plan.reuse())
                .flatMap(reuse -> reuse.idleDeployments().stream())
                .filter(each -> each.alias().equals(alias))
                .map(Reuse.IdleDeployment::fingerprint))
        .flatMap(each -> each)
        .findFirst();
  }

  /** Nothing shows what such a server has loaded, so the run file's word counts. */
  private static Sha256 fingerprintOfExternal(Deployment deployment) {
    return Sha256.of(
        Canonical.COMPACT,
        Node.Mapping.EMPTY
            .with("external", deployment.pinKey())
            .with("name", deployment.nameInRequests()));
  }

  /** One for each of its aliases. */
  Stream<Reuse.IdleDeployment> idle(ResolvedDeployment deployment) {
    return deployment.authored().aliases().stream()
        .map(alias ->
            new Reuse.IdleDeployment(
                alias,
                deployment.authored().model().text(),
                pinOf(deployment),
                fingerprint(deployment)));
  }

  Node providersNamed(String name) {
    return Node.of(
        Stream.ofNullable(plan.hostedModelProviders())
            .flatMap(List::stream)
            .filter(each -> each.name().equals(name))
            .toList(),
        each -> ((Node.Mapping) HostedProvider.SHAPE.write(each)).without("api_key"));
  }

  Node toolServers(Predicate<String> isUsed) {
    return Node.of(
        tools().stream().filter(each -> isUsed.test(each.name().text())).toList(),
        each ->
            ((Node.Mapping) McpProvider.SHAPE.write(each))
                .with("pins", pins(key -> isNamedIn(wordsOf(each), key))));
  }

  Node assets() {
    return pins(this::isAsset);
  }

  /** The pins that belong to a server, a tool or a sampler of this plan. */
  private Map<String, Pin> pinsInUse() {
    List<String> words =
        Stream.concat(
                plan.deployments().stream().map(this::wordsOf),
                tools().stream().map(Backends::wordsOf))
            .flatMap(List::stream)
            .toList();
    Map<String, Pin> used = new TreeMap<>(extraPins);
    used.keySet().removeIf(key -> !isAsset(key) && !isNamedIn(words, key));
    return used;
  }

  /** The other pins count for every column, unless they are those of a rule. */
  Node otherPins() {
    Set<String> used = new HashSet<>(pinsInUse().keySet());
    plan.keep().notIn().forEach(rule -> used.add(plan.pathOf(rule).text()));
    return pins(key -> !used.contains(key));
  }

  private Pin pinOf(ResolvedDeployment deployment) {
    return requireNonNull(requireNonNull(plan.pins()).get(deployment.pinKey()));
  }

  private List<McpProvider> tools() {
    return plan.invocation().authored().mcpProviders();
  }

  private boolean isAsset(String key) {
    return key.startsWith(plan.invocation().effectiveInputBindings().managedAssetsPath() + "/");
  }

  private Node pins(Predicate<String> isWanted) {
    Map<String, Pin> wanted = new TreeMap<>(extraPins);
    wanted.keySet().removeIf(isWanted.negate());
    return Pin.BY_INPUT.write(wanted);
  }

  private List<String> wordsOf(ResolvedDeployment deployment) {
    Server server = deployment.authored().server();
    return Stream.of(
            Stream.of(
                deployment.authored().model().text(), String.valueOf(deployment.executable())),
            Stream.ofNullable(server.command()).flatMap(List::stream),
            server.extraArgs().stream(),
            filesIn(server.environment()))
        .flatMap(words -> words)
        .toList();
  }

  private static List<String> wordsOf(McpProvider provider) {
    return provider instanceof McpProvider.Stdio stdio
        ? Stream.of(Stream.of(stdio.command()), stdio.args().stream(), filesIn(stdio.environment()))
            .flatMap(words -> words)
            .toList()
        : List.of();
  }

  private static Stream<String> filesIn(Map<String, Binding> variables) {
    return variables.values().stream()
        .flatMap(binding ->
            binding instanceof Binding.Literal(String value) && value.startsWith("/")
                ? Stream.of(value.replaceFirst(".*/(?=.)", ""))
                : Stream.empty());
  }

  /** An argument may spell a path in many ways, so only its last part is looked for. */
  private static boolean isNamedIn(List<String> words, String key) {
    String name =
        key.startsWith("/") ? key.substring(key.lastIndexOf('/') + 1) : key.split("@", 2)[0];
    return words.stream().anyMatch(word -> word.contains(name));
  }
}
