package dev.plumbline.runner.locking.cluster;

import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.lock.Partition;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a cluster allows. It leaves out what changes by the hour, such as which nodes are
 * busy.
 */
public final class ClusterReader {
  private static final Pattern ARRAY_TASKS = Pattern.compile("max_array_tasks=([0-9]{1,9})");

  private ClusterReader() {}

  /** The current user. */
  record User(String name, List<String> groups) {
    static User of(Host host) throws RunnerException {
      Program id =
          Program.of(host, Duration.ofSeconds(30), host.which("id").orElse(Path.of("/usr/bin/id")));
      return new User(
          id.plus(List.of("-un")).run().out().strip(),
          List.of(id.plus(List.of("-Gn")).run().out().strip().split(" ", -1)));
    }
  }

  public static Cluster read(Slurm slurm) throws RunnerException {
    Settings config = Settings.ofConfig(slurm.ask("scontrol", "show", "config"));
    User user = User.of(slurm.host());
    String name = config.text("ClusterName").orElse("cluster");
    Accounting accounting =
        config.is("AccountingStorageType", "accounting_storage/slurmdbd")
            ? Accounting.read(slurm, name, user.name)
            : Accounting.NONE;
    return of(
        config,
        show(slurm, "partition"),
        show(slurm, "node"),
        show(slurm, "reservation"),
        accounting,
        user);
  }

  static Cluster of(
      Settings config,
      List<Settings> partitions,
      List<Settings> nodes,
      List<Settings> reservations,
      Accounting accounting,
      User user) {
    Map<String, Partition> byName = new TreeMap<>();
    for (Settings partition : partitions) {
      partition
          .text("PartitionName")
          .ifPresent(name ->
              byName.put(name, partition(partition, config, kinds(name, nodes), accounting, user)));
    }
    Matcher tasks = ARRAY_TASKS.matcher(config.text("SchedulerParameters").orElse(""));
    return new Cluster(
        config.text("ClusterName").orElse("cluster"),
        (int)
            Math.min(
                config.number("MaxArraySize").orElse(1001L),
                tasks.find() ? Integer.parseInt(tasks.group(1)) : Integer.MAX_VALUE),
        Math.clamp(config.number("MaxJobCount").orElse(10_000L), 1, Integer.MAX_VALUE),
        rules(config, accounting),
        partitions.stream()
            .filter(each -> each.is("Default", "YES"))
            .flatMap(each -> each.text("PartitionName").stream())
            .findFirst()
            .orElse(null),
        accounting.defaultAccount(),
        byName,
        accounting.associations(),
        accounting.qos(),
        reservations.stream()
            .flatMap(each -> each.text("ReservationName").stream())
            .sorted()
            .toList());
  }

  private static List<Settings> show(Slurm slurm, String what) throws RunnerException {
    return Settings.ofLines(slurm.ask("scontrol", "--all", "--oneliner", "show", what));
  }

  /** A rule about accounts cannot be checked if the accounts cannot be read. */
  private static List<Cluster.Rule> rules(Settings config, Accounting accounting) {
    List<String> enforced =
        accounting.associations() == null ? List.of() : config.list("AccountingStorageEnforce");
    return Stream.of(Cluster.Rule.values())
        .filter(rule ->
            switch (rule) {
              case ACCOUNTS -> enforced.contains("associations");
              case QOS -> enforced.contains("qos");
              case LIMITS -> enforced.contains("limits");
              case ALL_PARTITIONS -> config.is("EnforcePartLimits", "ALL");
            })
        .toList();
  }

  private static Partition partition(
      Settings settings, Settings config, List<NodeKind> nodes, Accounting accounting, User user) {
    List<String> accounts = allowed(settings, "AllowAccounts");
    return new Partition(
        closed(settings, user),
        settings.seconds("MaxTime").orElse(null),
        settings.number("MinNodes").orElse(0L).intValue(),
        settings.number("MaxNodes").orElse(null),
        settings.number("MaxCPUsPerNode").orElse(null),
        settings.number("MaxMemPerNode").filter(most -> most > 0).orElse(null),
        settings.text("QoS").orElse(null),
        new Partition.Access(
            accounts == null ? null : accounting.withDescendants(accounts),
            settings.list("DenyAccounts")),
        new Partition.Access(allowed(settings, "AllowQos"), settings.list("DenyQos")),
        nodes,
        settings.text("AllocNodes").filter(hosts -> !hosts.equals("ALL")).orElse(null),
        defaultMemory(settings)
            .or(() -> defaultMemory(config))
            .filter(_ -> config.text("SelectTypeParameters").orElse("").contains("MEMORY"))
            .orElse(null));
  }

  /** A default of 0 means all of the node's memory. */
  private static Optional<Map<String, Long>> defaultMemory(Settings settings) {
    Settings forJobs =
        Settings.ofLines(String.join(" ", settings.list("JobDefaults")) + "\n").getFirst();
    return forJobs
        .number("DefMemPerGPU")
        .map(size -> Map.of("gpu", size))
        .or(() -> settings.number("DefMemPerCPU").map(size -> Map.of("cpu", size)))
        .or(() -> settings.number("DefMemPerNode").map(size -> Map.of("node", size)));
  }

  private static @Nullable String closed(Settings partition, User user) {
    List<String> groups = allowed(partition, "AllowGroups");
    boolean isRoot = user.name.equals("root");
    // A partition that is DOWN still accepts jobs, and runs them when it is up again.
    if (partition.is("State", "DRAIN") || partition.is("State", "INACTIVE")) {
      return "State=" + partition.text("State").orElse("");
    }
    if (!isRoot && groups != null && Collections.disjoint(groups, user.groups)) {
      return "AllowGroups=" + String.join(",", groups);
    }
    return !isRoot && partition.is("RootOnly", "YES") ? "RootOnly=YES" : null;
  }

  private static @Nullable List<String> allowed(Settings partition, String key) {
    return partition.list(key).isEmpty() || partition.is(key, "ALL") ? null : partition.list(key);
  }

  private static List<NodeKind> kinds(String partition, List<Settings> nodes) {
    return nodes.stream()
        .filter(node -> node.list("Partitions").contains(partition))
        .collect(Collectors.groupingBy(ClusterReader::kind, Collectors.counting()))
        .entrySet()
        .stream()
        .map(alike -> alike.getKey().times(alike.getValue().intValue()))
        .sorted(Comparator.comparing(NodeKind::toString))
        .toList();
  }

  private static NodeKind kind(Settings node) {
    // What is in brackets says which sockets a device is near.
    Settings gres =
        new Settings(Map.of("", node.text("Gres").orElse("").replaceAll("\\([^)]*\\)", "")));
    return new NodeKind(
        1,
        node.number("CPUEfctv").or(() -> node.number("CPUTot")).orElse(0L).intValue(),
        Math.max(0, node.number("RealMemory").orElse(0L) - node.number("MemSpecLimit").orElse(0L)),
        node.text("Arch").orElse(null),
        node.list("AvailableFeatures"),
        gres.list("").stream().map(Gres::parse).toList());
  }
}
