package dev.plumbline.checks.policy.serving;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Resources;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Deployments that share a pool, or that take only a part of their nodes. */
public final class PoolChecks {
  private PoolChecks() {}

  /** It comes before the deployments are placed. */
  public static void check(Intent intent, Findings findings) {
    Map<Identifier, List<Located<Deployment>>> pools = new LinkedHashMap<>();
    for (Located<Deployment> deployment : intent.deployments()) {
      Identifier name = deployment.value().resources().pool();
      if (name != null) {
        pools.computeIfAbsent(name, _ -> new ArrayList<>()).add(deployment);
      }
    }
    pools.forEach((name, members) -> {
      members.forEach(member -> member(member, members.getFirst(), intent, findings));
      if (members.size() == 1) {
        alone(name, members.getFirst(), pools.keySet(), intent, findings);
      }
    });
  }

  /** A job asks for the same number of GPUs on each of its nodes. */
  public static void idleGpus(Intent intent, Findings findings) {
    Set<Identifier> pools = new HashSet<>();
    for (Located<Deployment> deployment : intent.deployments()) {
      Resources resources = deployment.value().resources();
      int unused =
          resources.isPartOfNode()
              ? intent.gpusAsked() - requireNonNull(resources.gpusPerNode())
              : 0;
      if (unused > 0
          && intent.platform().chargesForIdleGpus()
          && (resources.pool() == null || pools.add(resources.pool()))) {
        findings
            .report(
                Code.IDLE_GPUS,
                deployment.at("resources", "gpus_per_node"),
                "each job asks for {} on every node, and leaves {} idle on the nodes of `{}`",
                Words.count(intent.gpusAsked(), "GPU"),
                unused,
                deployment.value().modelAlias())
            .given(intent.inEveryDeployment("resources"))
            .given(intent.gpusPerNode().place())
            .help("put the deployments in one `pool`, or give them the same `gpus_per_node`");
      }
    }
  }

  /** data-designer-slurm always asks for whole nodes. */
  public static void withoutPins(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      if (deployment.value().resources().isPartOfNode()) {
        findings
            .report(
                Code.SHARED_FIELDS,
                deployment.at("resources", "gpus_per_node"),
                "with a lock that has no `pins`, `gpus_per_node` needs `shared_node` beside it")
            .atKey()
            .given(deployment.at("resources", "shared_node"))
            .help("add `shared_node`, or run `plumb lock`");
        findings.markInvalid(deployment.at("resources", "gpus_per_node"));
      }
    }
  }

  private static void member(
      Located<Deployment> member, Located<Deployment> first, Intent intent, Findings findings) {
    Resources own = member.value().resources();
    Resources pool = first.value().resources();
    if (own.sharedNode() != null) {
      findings
          .report(
              Code.POOL_MEMBERS,
              member.at("resources", "shared_node"),
              "a deployment cannot have both `pool` and `shared_node`")
          .atKey()
          .given(member.at("resources", "pool"))
          .help("remove `shared_node`: a pool divides its GPUs by itself");
    }
    int all = intent.gpusPerNode().value();
    agree("nodes", own.nodes(), pool.nodes(), member, first, findings);
    if (own.sharedNode() == null
        && pool.sharedNode() == null
        && findings.isValid(intent.gpusPerNode().place())) {
      agree(
          "gpus_per_node",
          requireNonNullElse(own.gpusPerNode(), all),
          requireNonNullElse(pool.gpusPerNode(), all),
          member,
          first,
          findings);
    }
  }

  private static void agree(
      String key,
      int own,
      int pool,
      Located<Deployment> member,
      Located<Deployment> first,
      Findings findings) {
    if (own != pool) {
      findings
          .report(
              Code.POOL_MEMBERS,
              member.at("resources", key),
              "`{}` is {} here, and {} for `{}` in the same pool",
              key,
              own,
              pool,
              first.value().modelAlias())
          .beside(first.at("resources", key), "this is the other deployment")
          .given(member.at("resources", "pool"), first.at("resources", "pool"))
          .help(
              "give every member the size of the whole pool; `topology` sets the size of a replica");
    }
  }

  private static void alone(
      Identifier name,
      Located<Deployment> member,
      Set<Identifier> pools,
      Intent intent,
      Findings findings) {
    findings
        .report(
            Code.POOL_ALONE,
            member.at("resources", "pool"),
            "no other deployment is in the pool `{}`, so it shares its GPUs with none",
            name)
        .given(intent.inEveryDeployment("resources"))
        .help(
            "{}",
            Spelling.didYouMean(
                    name.text(),
                    pools.stream()
                        .filter(other -> !other.equals(name))
                        .map(Identifier::text)
                        .toList())
                .orElse("give the same `pool` to each deployment that is to share them"));
  }
}
