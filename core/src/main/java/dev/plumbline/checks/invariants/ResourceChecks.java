package dev.plumbline.checks.invariants;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Resources;
import dev.plumbline.config.Topology;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.List;

/** Whether each deployment's replicas fit the nodes and GPUs that it asks for. */
public final class ResourceChecks {

  private ResourceChecks() {}

  public static void check(Intent intent, Findings findings) {
    for (int d = 0; d < intent.deployments().size(); d++) {
      Located<Deployment> deployment = intent.deployments().get(d);
      int size = intent.tensorParallel().get(d);
      sharing(deployment.part("resources", Deployment::resources), intent, findings);
      if (intent.gpusPerNode().value() == 0) {
        onCpus(
            deployment.part("topology", Deployment::topology),
            size,
            intent.gpusPerNode().place(),
            findings);
      }
      tensorParallel(deployment, size, intent.gpusPerNode(), findings);
      span(deployment, findings);
    }
  }

  private static void sharing(Located<Resources> located, Intent intent, Findings findings) {
    Resources resources = located.value();
    boolean named = resources.sharedNode() != null;
    boolean sized = resources.gpusPerNode() != null;
    if (named ? !sized : resources.gpuStartIndex() != null) {
      String given = named ? "shared_node" : "gpu_start_index";
      findings
          .report(
              Code.SHARED_FIELDS,
              located.at(given),
              "`{}` needs {} beside it",
              given,
              named
                  ? "`gpus_per_node`"
                  : sized ? "`shared_node`" : "`shared_node` and `gpus_per_node`")
          .atKey()
          .given(located.at("shared_node"), located.at("gpus_per_node"))
          .help(
              "give both `shared_node` and `gpus_per_node` to use part of a node, or neither to use whole nodes");
      findings.markInvalid(located.at("gpus_per_node"));
      return;
    }
    if (named && resources.nodes() != 1) {
      findings
          .report(
              Code.SHARED_ONE_NODE,
              located.at("nodes"),
              "a deployment on a shared node has 1 node, not {}",
              resources.nodes())
          .beside(located.at("shared_node"), "the node is shared here")
          .help("remove `nodes`, or remove `shared_node` and `gpus_per_node`");
    }
    boolean onCpus = intent.gpusPerNode().value() == 0;
    String key = named ? "shared_node" : "gpus_per_node";
    if (sized
        && (onCpus || intent.profile().value().gpuRequestMode() != Profile.GpuRequestMode.GRES)) {
      findings
          .report(
              Code.SHARED_GRES,
              located.at(key),
              "`{}` needs a cluster that hands out GPUs with `--gres`",
              key)
          .beside(
              onCpus ? intent.gpusPerNode().place() : intent.profile().at("gpu_request_mode"),
              "this one does not")
          .help(
              "remove {}`gpus_per_node`, so that the deployment has a node of its own",
              named ? "`shared_node` and " : "");
    }
  }

  private static void onCpus(
      Located<Topology> topology, int tensorParallel, Place gpus, Findings findings) {
    for (Located<Integer> size :
        List.of(
            topology.part("tensor_parallel", _ -> tensorParallel),
            topology.part("nodes_per_replica", Topology::nodesPerReplica))) {
      if (size.value() > 1) {
        findings
            .report(
                Code.CPU_TOPOLOGY,
                size.place(),
                "{} is {}, but a server on CPUs has one node and no GPU",
                size.place().name(),
                size.value())
            .beside(gpus, "the profile has no GPUs")
            .help("remove it, or pass the profile of a cluster with GPUs with `--profile-file`");
      }
    }
  }

  private static void tensorParallel(
      Located<Deployment> deployment, int size, Located<Integer> node, Findings findings) {
    Integer quota = deployment.value().resources().gpusPerNode();
    Place quotaPlace = deployment.at("resources", "gpus_per_node");
    int gpus = quota == null ? node.value() : quota;

    if (gpus % size == 0) {
      return;
    }
    String whose = (quota == null ? "the node's " : "the deployment's ") + Words.count(gpus, "GPU");
    String wider =
        quota == null && size % gpus == 0
            ? "; for "
                + size
                + " GPUs a replica, write "
                + gpus
                + " and `nodes_per_replica: "
                + size / gpus
                + "`"
            : "";
    findings
        .report(
            Code.TP_DIVIDES_GPUS,
            deployment.at("topology", "tensor_parallel"),
            "`tensor_parallel` {} does not divide {}",
            size,
            whose)
        .beside(quota == null ? node.place() : quotaPlace, "the GPUs are counted here")
        .given(quotaPlace)
        .help("{} would divide {}{}", Words.or(Topology.divisors(gpus)), whose, wider);
  }

  private static void span(Located<Deployment> deployment, Findings findings) {
    int nodes = deployment.value().resources().nodes();
    int span = deployment.value().topology().nodesPerReplica();
    if (nodes % span != 0) {
      findings
          .report(
              Code.REPLICA_DIVIDES_NODES,
              deployment.at("topology", "nodes_per_replica"),
              "`nodes_per_replica` {} does not divide the deployment's {}",
              span,
              Words.count(nodes, "node"))
          .beside(deployment.at("resources", "nodes"), "the nodes are counted here")
          .help(
              "set `resources.nodes` to {}, or `nodes_per_replica` to {}",
              Math.ceilDiv(nodes, span) * (long) span,
              Words.or(Topology.divisors(nodes)));
    }
  }
}
