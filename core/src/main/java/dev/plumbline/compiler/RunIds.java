package dev.plumbline.compiler;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedBuilder;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedInvocation;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Assembly;

/** Derives a run's id from its content, so that the same input is the same run. */
final class RunIds {
  private static final RunId FIXED = new RunId("run");

  private RunIds() {}

  /**
   * Leaves out what can change while the work stays the same: how the profile was found, and the
   * version of this tool with its estimates, its defaults and its first assignment of a pool. The
   * shards and the column graph follow from other fields.
   */
  static Sha256 work(ResolvedPlan plan) {
    return Sha256.of(
        Canonical.PRETTY,
        ((Node.Mapping) ResolvedPlan.SHAPE.write(plan))
            .without(
                "package_version",
                "runtime_bundle",
                "memory_budgets",
                "not_secret",
                "allow",
                "shards")
            .with(
                "builder",
                ((Node.Mapping) ResolvedBuilder.SHAPE.write(plan.builder())).without("graph"))
            .with(
                "deployments",
                Node.of(
                    plan.deployments(),
                    each -> ResolvedDeployment.SHAPE.write(each.startingWith(null))))
            .with("invocation", ResolvedInvocation.SHAPE.write(plan.invocation().withoutDefaults()))
            .with("selected_profile", plan.selectedProfile().profileSha256().hex()));
  }

  static RunId derive(Identifier name, Assembly assembly) {
    return RunId.of(name.text(), work(assembly.plan(FIXED)));
  }
}
