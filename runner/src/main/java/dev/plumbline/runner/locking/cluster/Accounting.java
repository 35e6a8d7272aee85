package dev.plumbline.runner.locking.cluster;

import dev.plumbline.lock.Association;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.Qos;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Slurm's database says about one user.
 *
 * @param associations null if the database gives no information
 * @param parents the parent of each account
 */
record Accounting(
    @Nullable String defaultAccount,
    @Nullable List<Association> associations,
    Map<String, Qos> qos,
    Map<String, String> parents) {
  static final Accounting NONE = new Accounting(null, null, Map.of(), Map.of());

  private static final Map<String, Limit.Kind> SHARED_LIMITS =
      Map.of(
          "MaxWall", Limit.Kind.MAX_WALL,
          "MaxTRES", Limit.Kind.MAX_TRES_PER_JOB,
          "MaxTRESPerNode", Limit.Kind.MAX_TRES_PER_NODE,
          "MaxTRESMins", Limit.Kind.MAX_TRES_MINUTES,
          "GrpTRES", Limit.Kind.GROUP_TRES,
          "MaxJobs", Limit.Kind.MAX_JOBS,
          "GrpJobs", Limit.Kind.GROUP_JOBS,
          "MaxSubmit", Limit.Kind.MAX_SUBMIT,
          "GrpSubmit", Limit.Kind.GROUP_SUBMIT);
  private static final Map<String, Limit.Kind> QOS_LIMITS =
      Map.of(
          "MaxTRESPU", Limit.Kind.MAX_TRES_PER_USER,
          "MaxTRESPA", Limit.Kind.MAX_TRES_PER_ACCOUNT,
          "MinTRES", Limit.Kind.MIN_TRES,
          "MaxSubmitPA", Limit.Kind.MAX_SUBMIT_PER_ACCOUNT);
  private static final Pattern RESOURCE =
      Pattern.compile("([^=,]+)=([0-9]+(?:\\.[0-9]+)?)([KMGTP]?)");

  static Accounting read(Slurm slurm, String cluster, String user) throws RunnerException {
    // Some sites do not let users run `sacctmgr`. That is different from a database that is down.
    if (!Reads.isExecutable(slurm.bin().resolve("sacctmgr"))) {
      return NONE;
    }
    List<String> associationColumns =
        columns(SHARED_LIMITS.keySet().stream(), "Account", "Partition", "QOS", "DefaultQOS");
    List<String> qosColumns =
        columns(
            Stream.concat(SHARED_LIMITS.keySet().stream(), QOS_LIMITS.keySet().stream()),
            "Name",
            "Flags");
    String here = "cluster=" + cluster;
    List<Association> associations =
        show(slurm, associationColumns, "assoc", "where", here, "user=" + user).stream()
            .map(Accounting::association)
            .sorted(Comparator.comparing(Association::toString))
            .toList();
    Map<String, Qos> qos = new TreeMap<>();
    show(slurm, qosColumns, "qos")
        .forEach(row ->
            qos.put(row.text("Name").orElse("normal"), new Qos(row.list("Flags"), limits(row))));
    Map<String, String> parents = new HashMap<>();
    show(slurm, List.of("Account", "ParentName"), "assoc", "where", here, "user=")
        .forEach(row ->
            row.text("ParentName")
                .ifPresent(parent -> parents.put(row.text("Account").orElse(""), parent)));
    String defaultAccount =
        show(slurm, List.of("DefaultAccount"), "user", user).stream()
            .flatMap(row -> row.text("DefaultAccount").stream())
            .findFirst()
            .orElse(null);
    return qos.isEmpty() ? NONE : new Accounting(defaultAccount, associations, qos, parents);
  }

  /** From Slurm 23.02, a partition that allows an account allows those below it. */
  List<String> withDescendants(List<String> allowed) {
    Stream<String> below =
        Stream.ofNullable(associations)
            .flatMap(List::stream)
            .map(Association::account)
            .filter(account ->
                Stream.iterate(account, Objects::nonNull, parents::get)
                    .limit(parents.size() + 1L)
                    .anyMatch(allowed::contains));
    return Stream.concat(allowed.stream(), below).distinct().sorted().toList();
  }

  private static List<String> columns(Stream<String> limits, String... others) {
    return Stream.concat(Stream.of(others), limits.sorted()).toList();
  }

  private static List<Settings> show(Slurm slurm, List<String> columns, String... subject)
      throws RunnerException {
    List<String> arguments = new ArrayList<>(List.of("--noheader", "--parsable2", "show"));
    arguments.addAll(List.of(subject));
    arguments.add("format=" + String.join(",", columns));
    return Settings.ofRows(columns, slurm.ask("sacctmgr", arguments.toArray(String[]::new)));
  }

  private static Association association(Settings row) {
    return new Association(
        row.text("Account").orElse("root"),
        row.text("Partition").orElse(null),
        row.list("QOS"),
        row.text("DefaultQOS").orElse(null),
        limits(row));
  }

  static List<Limit> limits(Settings row) {
    return Stream.of(SHARED_LIMITS, QOS_LIMITS)
        .flatMap(columns -> columns.entrySet().stream())
        .sorted(Map.Entry.comparingByValue())
        .flatMap(column -> limits(row, column.getKey(), column.getValue()))
        .toList();
  }

  private static Stream<Limit> limits(Settings row, String column, Limit.Kind kind) {
    if (column.contains("TRES")) {
      return RESOURCE
          .matcher(row.text(column).orElse(""))
          .results()
          .map(each -> new Limit(kind, each.group(1), amount(each)));
    }
    return (kind == Limit.Kind.MAX_WALL ? row.seconds(column) : row.number(column))
        .stream().map(value -> new Limit(kind, null, value));
  }

  /** Memory is counted in MiB, and may be printed as {@code 1.50T}. */
  private static long amount(MatchResult resource) {
    String suffix = resource.group(3);
    int power =
        suffix.isEmpty() ? 0 : "KMGTP".indexOf(suffix) + (resource.group(1).equals("mem") ? -1 : 1);
    return Math.round(Math.scalb(Double.parseDouble(resource.group(2)), 10 * power));
  }
}
