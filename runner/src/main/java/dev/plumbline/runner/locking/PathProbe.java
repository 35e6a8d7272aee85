package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Mount;
import dev.plumbline.config.Output;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.state.CollectionResult;
import java.io.IOException;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Whether the folders that a job reads are there, and those that it writes can be written. */
final class PathProbe {
  private PathProbe() {}

  static void check(ProbeContext context) {
    Intent intent = context.intent();
    workspace(context);
    if (context.profile().usesContainers() && !intent.deployments().isEmpty()) {
      mounts(context);
    }
    assets(context);
    Located<Output> output = intent.output();
    if (output != null) {
      intent
          .resolve(output.value().root())
          .filter(root -> context.canSee(root, "the destination"))
          .ifPresent(root ->
              context.inspect(
                  output.at("root"),
                  () -> destination(context, Path.of(root.text()), output.at("root"))));
    }
  }

  static void workspace(ProbeContext context) {
    Path root = Path.of(context.profile().workspaceRoot().text());
    if (context.purpose() != Purpose.CHECK && !context.isOnCluster()) {
      context
          .findings()
          .report(
              Code.INPUT_MISSING,
              context.workspacePlace(),
              "the workspace cannot be made: there is no `{}`",
              requireNonNull(root.getParent()))
          .help(
              "lock on the cluster, or create that folder; `plumb check` and `plumb plan --lock` work anywhere");
    } else if (context.canSeeCluster("the workspace")) {
      context.inspect(context.workspacePlace(), () -> writable(root, Code.UNWRITABLE));
    }
  }

  static void mounts(ProbeContext context) {
    for (Located<Mount> mount :
        context.intent().profile().items("container_mounts", Profile::containerMounts)) {
      if (context.canSeeCluster("mounts")) {
        context.inspect(mount.at("source"), () -> existing(mount.value().source()));
      }
    }
  }

  private static void assets(ProbeContext context) {
    Intent intent = context.intent();
    Place named = intent.invocation().at("input_bindings", "managed_assets_path");
    if (named.isSet() && context.canSee(intent.managedAssets(), "managed assets")) {
      context.inspect(named, () -> existing(intent.managedAssets()));
    }
  }

  private static Path destination(ProbeContext context, Path root, Place place)
      throws RunnerException {
    try {
      if (Reads.exists(root.resolve(CollectionResult.FILE))) {
        context
            .findings()
            .report(Code.DESTINATION_TAKEN, place, "`{}` already contains a merged dataset", root)
            .help("unless it is this run's own, choose a new folder: a merge replaces nothing");
      } else if (Reads.isDirectory(root) && !Folders.list(root).isEmpty()) {
        throw RunnerException.of(
                Code.OUTPUT_DESTINATION, "`{}` is not empty, and a merge replaces nothing", root)
            .help("choose a new folder");
      }
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.OUTPUT_DESTINATION, root, failure);
    }
    writable(root, Code.OUTPUT_DESTINATION);
    // The dataset is made beside its folder, and then renamed.
    return writable(requireNonNull(root.getParent()), Code.OUTPUT_DESTINATION);
  }

  private static Path existing(AbsolutePath path) throws RunnerException {
    try {
      return Reads.realPath(Path.of(path.text()));
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, Path.of(path.text()), failure);
    }
  }

  private static Path writable(Path folder, Code code) throws RunnerException {
    Path nearest = folder;
    while (!Reads.exists(nearest, LinkOption.NOFOLLOW_LINKS)) {
      nearest = requireNonNull(nearest.getParent());
    }
    if (!Reads.isDirectory(nearest) || !Reads.isWritable(nearest)) {
      throw RunnerException.of(
              code,
              Reads.isDirectory(nearest) ? "you may not write in `{}`" : "`{}` is not a folder",
              nearest)
          .help("choose a folder that you can write in");
    }
    return folder;
  }
}
