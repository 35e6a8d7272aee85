package dev.plumbline.runner.probe;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Mount;
import dev.plumbline.config.Output;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.files.Folders;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Whether the folders that a job reads are there, and those that it writes can be written. */
final class PathProbe {
  private PathProbe() {}

  static void check(Visit visit) {
    Intent intent = visit.intent();
    workspace(visit);
    if (visit.profile().usesContainers() && !intent.deployments().isEmpty()) {
      mounts(visit);
    }
    assets(visit);
    Located<Output> output = intent.output();
    if (output != null) {
      intent
          .resolve(output.value().root())
          .filter(root -> visit.sees(root, "the destination"))
          .ifPresent(root ->
              visit.look(
                  output.at("root"),
                  () -> destination(visit, Path.of(root.text()), output.at("root"))));
    }
  }

  static void workspace(Visit visit) {
    Path root = Path.of(visit.profile().workspaceRoot().text());
    if (visit.purpose() != Purpose.CHECK && !visit.isOnSite()) {
      visit
          .findings()
          .report(
              Code.INPUT_MISSING,
              visit.workspacePlace(),
              "the workspace cannot be made: there is no `{}`",
              requireNonNull(root.getParent()))
          .help(
              "lock on the cluster, or create that folder; `plumb check` and `plumb plan --lock` work anywhere");
    } else if (visit.seesSite("the workspace")) {
      visit.look(visit.workspacePlace(), () -> writable(root, Code.UNWRITABLE));
    }
  }

  static void mounts(Visit visit) {
    for (Located<Mount> mount :
        visit.intent().profile().items("container_mounts", Profile::containerMounts)) {
      if (visit.seesSite("mounts")) {
        visit.look(mount.at("source"), () -> existing(mount.value().source()));
      }
    }
  }

  private static void assets(Visit visit) {
    Intent intent = visit.intent();
    Place named = intent.invocation().at("input_bindings", "managed_assets_path");
    if (named.isSet() && visit.sees(intent.managedAssets(), "managed assets")) {
      visit.look(named, () -> existing(intent.managedAssets()));
    }
  }

  private static Path destination(Visit visit, Path root, Place place) throws Obstacle {
    try {
      if (Files.exists(root.resolve("collection-result.json"))) {
        visit
            .findings()
            .report(Code.DESTINATION_TAKEN, place, "`{}` already holds a merged dataset", root)
            .help("unless it is this run's own, choose a new folder: a merge replaces nothing");
      } else if (Files.isDirectory(root) && !Folders.list(root).isEmpty()) {
        throw Obstacle.of(
                Code.OUTPUT_DESTINATION, "`{}` is not empty, and a merge replaces nothing", root)
            .help("choose a new folder");
      }
    } catch (IOException failure) {
      throw Obstacle.unreadable(Code.OUTPUT_DESTINATION, root, failure);
    }
    writable(root, Code.OUTPUT_DESTINATION);
    // The dataset is made beside its folder, and then renamed.
    return writable(requireNonNull(root.getParent()), Code.OUTPUT_DESTINATION);
  }

  private static Path existing(AbsolutePath path) throws Obstacle {
    try {
      return Path.of(path.text()).toRealPath();
    } catch (IOException failure) {
      throw Obstacle.unreadable(Code.INPUT_MISSING, Path.of(path.text()), failure);
    }
  }

  private static Path writable(Path folder, Code code) throws Obstacle {
    Path nearest = folder;
    while (!Files.exists(nearest, LinkOption.NOFOLLOW_LINKS)) {
      nearest = requireNonNull(nearest.getParent());
    }
    if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
      throw Obstacle.of(
              code,
              Files.isDirectory(nearest) ? "you may not write in `{}`" : "`{}` is not a folder",
              nearest)
          .help("choose a folder that you can write in");
    }
    return folder;
  }
}
