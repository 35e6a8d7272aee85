package dev.plumbline.checks.policy.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.ImageBuild;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.WatcherJob;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Association;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.JobRequest;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** Whether the cluster knows each name that the job gives it. */
final class ClusterNames {
  private ClusterNames() {}

  static void check(JobRequest job, Findings findings) {
    Intent intent = job.intent();
    Cluster cluster = job.cluster();
    JobOptions options = job.options();
    Set<String> partitions = cluster.partitions().keySet();
    if (job.partitions().isEmpty()) {
      findings
          .report(
              Code.CLUSTER_NAME,
              intent.placeOfOption("partition"),
              "no partition is named, and the cluster has no default")
          .given(intent.profile().at("scheduler"))
          .help("set `submission.partition` to {}", Words.or(Words.quoted(partitions)));
    }
    job.partitions()
        .forEach(name ->
            known("partition", name, partitions, intent.placeOfOption("partition"), findings));
    ImageBuild build = intent.profile().value().imageBuild();
    if (build != null) {
      known(
          "partition",
          build.partition().text(),
          partitions,
          intent.profile().at("image_build", "partition"),
          findings);
    }
    WatcherJob watcher = intent.profile().value().watcher();
    if (watcher != null && watcher.partition() != null) {
      known(
          "partition",
          watcher.partition().text(),
          partitions,
          intent.profile().at("watcher", "partition"),
          findings);
    }
    if (options.reservation() != null) {
      known(
          "reservation",
          options.reservation().text(),
          cluster.reservations(),
          intent.placeOfOption("reservation"),
          findings);
    }
    List<NodeKind> nodes =
        cluster.partitions().values().stream().flatMap(each -> each.nodes().stream()).toList();
    List<String> features =
        nodes.stream().flatMap(kind -> kind.features().stream()).distinct().sorted().toList();
    job.features()
        .forEach(name ->
            known("node feature", name, features, intent.placeOfOption("constraint"), findings));
    Identifier gpuType = intent.profile().value().gpuType();
    if (gpuType != null && intent.gpusPerNode().value() > 0) {
      List<String> types =
          nodes.stream()
              .flatMap(kind -> kind.gres().stream())
              .filter(gres -> gres.name().equals(Gres.GPU))
              .map(Gres::type)
              .filter(Objects::nonNull)
              .distinct()
              .sorted()
              .toList();
      known("GPU type", gpuType.text(), types, intent.profile().at("gpu_type"), findings);
    }
    if (cluster.associations() != null) {
      accounting(job, cluster.associations(), findings);
    }
  }

  private static void accounting(
      JobRequest job, List<Association> associations, Findings findings) {
    Cluster cluster = job.cluster();
    Place account = job.intent().placeOfOption("account");
    List<String> accounts = associations.stream().map(Association::account).distinct().toList();
    boolean enforced = cluster.enforces(Cluster.Rule.ACCOUNTS);
    if (job.account() == null
        ? enforced
        : accounts.stream().noneMatch(job.account()::equalsIgnoreCase)) {
      findings
          .report(
              enforced ? Code.CLUSTER_NAME : Code.CLUSTER_NAME_IGNORED,
              account,
              "you have no {} on this cluster",
              job.account() == null ? "default account" : "account `" + job.account() + "`")
          .help(
              "{}",
              advise(
                  requireNonNullElse(job.account(), ""),
                  accounts,
                  "ask the cluster's administrators for one"));
    }
    Identifier qos = job.options().qos();
    if (qos != null && !cluster.qos().containsKey(qos.text().toLowerCase(Locale.ROOT))) {
      findings
          .report(
              cluster.enforces(Cluster.Rule.QOS) ? Code.CLUSTER_NAME : Code.CLUSTER_NAME_IGNORED,
              job.intent().placeOfOption("qos"),
              "the cluster has no QOS `{}`",
              qos)
          .help("{}", advise(qos.text(), cluster.qos().keySet(), "remove it"));
    }
  }

  private static void known(
      String what, String name, Collection<String> names, Place place, Findings findings) {
    if (!names.contains(name)) {
      findings
          .report(Code.CLUSTER_NAME, place, "the cluster has no {} `{}`", what, name)
          .help("{}", advise(name, names, "remove it: the cluster has none at all"));
    }
  }

  private static String advise(String name, Collection<String> names, String ifNone) {
    return names.isEmpty() ? ifNone : Spelling.suggest(name, names, "use");
  }
}
