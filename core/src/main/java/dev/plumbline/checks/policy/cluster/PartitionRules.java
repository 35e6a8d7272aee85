package dev.plumbline.checks.policy.cluster;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Association;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.lock.Partition;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.JobRequest;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks a job against one partition: who may use the partition, its limits, and its nodes. */
record PartitionRules(
    JobRequest job,
    String name,
    Partition partition,
    Findings findings,
    Consumer<Objection> objections) {
  void check(@Nullable String architecture) {
    access();
    time();
    nodes(suitableNodes(architecture));
  }

  private void access() {
    Intent intent = job.intent();
    if (partition.closed() != null) {
      addObjection(
          Code.CLUSTER_ACCESS,
          intent.placeOfOption("partition"),
          "use another partition",
          "the partition `{}` does not accept your jobs: it has `{}`",
          name,
          partition.closed());
    }
    String account = job.account();
    Optional<Association> association = job.cluster().association(account, name);
    if (account != null
        && (!partition.accounts().admits(account)
            || (association.isEmpty() && job.cluster().enforces(Cluster.Rule.ACCOUNTS)))) {
      addObjection(
          Code.CLUSTER_ACCESS,
          intent.placeOfOption("account"),
          offer(partition.accounts().allowed(), "account"),
          "the partition `{}` does not take the account `{}`",
          name,
          account);
    }
    job.limits()
        .qos(name)
        .ifPresent(qos -> {
          if (!partition.jobQos().admits(qos)) {
            addObjection(
                Code.CLUSTER_ACCESS,
                intent.placeOfOption("qos"),
                offer(partition.jobQos().allowed(), "QOS"),
                "the partition `{}` does not take the QOS `{}`",
                name,
                qos);
          } else {
            job.limits()
                .associationRefusing(qos, name)
                .ifPresent(refusing ->
                    addObjection(
                        Code.CLUSTER_ACCESS,
                        intent.placeOfOption("qos"),
                        offer(refusing.qos(), "QOS"),
                        "the account `{}` may not use the QOS `{}`",
                        refusing.account(),
                        qos));
          }
        });
  }

  private void time() {
    Long most = partition.maxSeconds();
    if (most != null && !job.limits().qosHasFlag(name, "PartitionTimeLimit")) {
      LimitRules.time(job.intent(), most, "the `MaxTime` of the partition `" + name + "` allows")
          .ifPresent(objections);
    }
  }

  /**
   * Filters the nodes by each requirement, and records an objection for each requirement that would
   * leave no node.
   */
  private List<NodeKind> suitableNodes(@Nullable String architecture) {
    Intent intent = job.intent();
    List<NodeKind> nodes = partition.nodes();
    if (nodes.isEmpty()) {
      return nodes;
    }
    nodes =
        narrow(
            nodes,
            kind -> kind.runs(architecture),
            _ ->
                addObjection(
                    Code.CLUSTER_NODES,
                    intent.placeOfOption("partition"),
                    "use a Plumbline built for their CPU, on a login node that has it",
                    "the nodes of `{}` have {} CPUs, and this Plumbline is built for another kind",
                    name,
                    String.valueOf(partition.nodes().getFirst().architecture())));
    nodes =
        narrow(
            nodes,
            job::meetsConstraint,
            _ ->
                addObjection(
                    Code.CLUSTER_NODES,
                    intent.placeOfOption("constraint"),
                    "change the constraint, or the partition",
                    "no node of `{}` meets this constraint",
                    name));
    for (Demand demand : Demand.of(intent)) {
      if (findings.isValid(demand.place()) && findings.isValid(intent.profile().at("gpu_type"))) {
        nodes =
            narrow(
                nodes,
                kind -> demand.supply().applyAsLong(kind) >= demand.amount(),
                left -> lacks(demand, left));
        perNodeLimit(demand);
      }
    }
    return nodes;
  }

  private void lacks(Demand demand, List<NodeKind> nodes) {
    long most = nodes.stream().mapToLong(demand.supply()).max().orElse(0);
    if (most == 0 && demand.countsAs("gres/gpu")) {
      List<String> others =
          job.cluster().partitions().entrySet().stream()
              .filter(each ->
                  each.getValue().nodes().stream()
                      .anyMatch(kind -> demand.supply().applyAsLong(kind) > 0))
              .map(Map.Entry::getKey)
              .filter(other -> !other.equals(name))
              .toList();
      addObjection(
          Code.CLUSTER_NODES,
          job.intent().placeOfOption("partition"),
          others.isEmpty()
              ? "check the profile's GPU settings"
              : "use " + Words.or(Words.quoted(others)),
          "no node of `{}` has a `{}`",
          name,
          demand.resource().substring("gres/".length()));
    } else {
      addObjection(
          Code.CLUSTER_NODES,
          demand.place(),
          most == 0
              ? "remove it, or use another partition"
              : "ask for at most " + demand.describe(most) + " a node",
          "the job needs {} on each node, and the nodes of `{}` have {}",
          demand.describe(demand.amount()),
          name,
          most == 0 ? "none" : "at most " + demand.describe(most));
    }
  }

  private void perNodeLimit(Demand demand) {
    Long most =
        demand.countsAs("cpu")
            ? partition.maxCpusPerNode()
            : demand.countsAs("mem") ? partition.maxMemoryPerNode() : null;
    if (most != null && demand.amount() > most) {
      addObjection(
          Code.CLUSTER_LIMIT,
          demand.place(),
          "ask for at most " + demand.describe(most) + " a node",
          "{} a node is over the `{}` of the partition `{}`",
          demand.describe(demand.amount()),
          demand.countsAs("cpu") ? "MaxCPUsPerNode" : "MaxMemPerNode",
          name);
    }
  }

  private void nodes(List<NodeKind> suitable) {
    Intent intent = job.intent();
    long wanted = LimitRules.nodes(intent);
    long present = suitable.stream().mapToLong(NodeKind::count).sum();
    Long most = job.limits().qosHasFlag(name, "PartitionMaxNodes") ? null : partition.maxNodes();
    if (most != null && wanted > most && most < present) {
      addObjection(
          Code.CLUSTER_LIMIT,
          LimitRules.placeOfNodes(intent, most),
          LimitRules.fewerNodes(most),
          "each job needs {}, over the `MaxNodes` of {} in the partition `{}`",
          Words.count(wanted, "node"),
          most,
          name);
    } else if (wanted > present) {
      addObjection(
          Code.CLUSTER_NODES,
          present == 0
              ? intent.placeOfOption("partition")
              : LimitRules.placeOfNodes(intent, present),
          present == 0 ? "use another partition" : LimitRules.fewerNodes(present),
          "each job needs {}, and the partition `{}` has {}{}",
          Words.count(wanted, "node"),
          name,
          present,
          suitable.size() < partition.nodes().size() ? " that suit it" : "");
    } else if (wanted < partition.minNodes()
        && !job.limits().qosHasFlag(name, "PartitionMinNodes")) {
      addObjection(
          Code.CLUSTER_LIMIT,
          LimitRules.placeOfNodes(intent, 0),
          "use more nodes, or another partition",
          "each job has {}, under the `MinNodes` of {} in the partition `{}`",
          Words.count(wanted, "node"),
          partition.minNodes(),
          name);
    }
  }

  private void addObjection(
      Code code, Place place, String help, String message, Object... arguments) {
    objections.accept(new Objection(code, place, Words.fill(message, arguments), help));
  }

  private static List<NodeKind> narrow(
      List<NodeKind> nodes, Predicate<NodeKind> suits, Consumer<List<NodeKind>> ifNone) {
    List<NodeKind> left = nodes.stream().filter(suits).toList();
    if (left.isEmpty()) {
      ifNone.accept(nodes);
    }
    return left.isEmpty() ? nodes : left;
  }

  private static String offer(@Nullable List<String> allowed, String what) {
    return allowed == null || allowed.isEmpty()
        ? "use another " + what + " or partition"
        : "use " + Words.or(Words.quoted(allowed));
  }
}
