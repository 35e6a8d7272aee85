package dev.plumbline.checks.invariants;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Mount;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.List;

/** Checks that each input is at a path where the job can use it. */
public final class PathChecks {
  private PathChecks() {}

  public static void check(Intent intent, Findings findings) {
    intent.inputPaths().forEach(path -> resolvable(path, intent, findings));
    assets(intent, findings);
    if (intent.profile().value().usesContainers()) {
      intent.deployments().forEach(deployment -> mounted(deployment, intent, findings));
    }
  }

  static void resolvable(Located<AuthoredPath> path, Intent intent, Findings findings) {
    if (intent.resolve(path.value()).isEmpty()) {
      boolean hasRoot = intent.sourceRoot().value().isPresent();
      Code code = path.place().key().equals("model") ? Code.MODEL_FORM : Code.FORMAT;
      findings
          .report(
              code,
              path.place(),
              hasRoot
                  ? "this path goes above `/`"
                  : "this path is relative, and the lock has no `source_root` to start it from")
          .given(intent.sourceRoot().place())
          .help(
              hasRoot
                  ? "write the whole path from `/`"
                  : "write the whole path from `/`, or give the lock a `source_root`");
    }
  }

  private static void assets(Intent intent, Findings findings) {
    AbsolutePath assets = intent.managedAssets();
    intent.profile().value().workspace().reserved().stream()
        .filter(assets::overlaps)
        .findFirst()
        .ifPresent(folder ->
            findings
                .report(
                    Code.ASSETS_OVERLAP,
                    intent.invocation().at("input_bindings", "managed_assets_path"),
                    "the managed assets overlap `{}`, which the workspace keeps for itself",
                    folder)
                .beside(intent.profile().at("workspace_root"), "the workspace is set here")
                .given(intent.sourceRoot().place())
                .help(
                    "use another folder, or remove the key to use `{}`",
                    intent.profile().value().workspace().managedAssets()));
  }

  private static void mounted(Located<Deployment> deployment, Intent intent, Findings findings) {
    List<Mount> mounts = intent.profile().value().containerMounts();
    intent
        .modelPath(deployment.value())
        .filter(model -> mounts.stream().noneMatch(mount -> model.isAtOrBelow(mount.source())))
        .ifPresent(model ->
            findings
                .report(
                    Code.MODEL_MOUNTED,
                    deployment.at("model"),
                    "the server's container cannot see `{}`: no mount contains it",
                    model)
                .beside(intent.profile().at("container_mounts"), "the mounts are listed here")
                .given(intent.profile().at("container_runtime"), intent.sourceRoot().place())
                .help(
                    "add `{source: {}, target: {}}` to the profile's `container_mounts`",
                    model,
                    model));
  }
}
