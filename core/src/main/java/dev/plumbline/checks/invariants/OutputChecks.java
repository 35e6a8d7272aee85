package dev.plumbline.checks.invariants;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Output;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Whether the merged dataset can be written as asked, without touching anything else. */
public final class OutputChecks {
  private OutputChecks() {}

  /** A folder or file that the destination must not overlap. */
  private record Occupied(AbsolutePath path, String what, Place place) {}

  public static void check(Intent intent, Findings findings) {
    Located<Output> output = intent.output();
    if (output == null) {
      return;
    }
    long records = intent.invocation().value().numRecords();
    if (output.value().partitions() > records) {
      findings
          .report(
              Code.OUTPUT_PARTITIONS,
              output.at("partitions"),
              "{} files cannot share {}",
              output.value().partitions(),
              Words.count(records, "record"))
          .beside(intent.invocation().at("num_records"), "the records are counted here")
          .help("lower `partitions` to {} or less", records);
    }
    AuthoredPath root = output.value().root();
    if (root != null) {
      PathChecks.resolvable(new Located<>(root, output.at("root")), intent, findings);
      intent
          .resolve(root)
          .filter(_ -> findings.isValid(intent.sourceRoot().place()))
          .ifPresent(path -> destination(path, output.at("root"), intent, findings));
    }
  }

  private static void destination(
      AbsolutePath root, Place place, Intent intent, Findings findings) {
    Workspace workspace = intent.profile().value().workspace();
    if (intent.runId() == null || !root.isAtOrBelow(workspace.run(intent.runId()).mergeOutput())) {
      occupied(intent).stream()
          .filter(other -> root.overlaps(other.path))
          .findFirst()
          .ifPresent(other -> report(place, other, findings));
    }
    intent
        .sourceRoot()
        .value()
        .filter(folder -> folder.isAtOrBelow(root) && findings.isValid(place))
        .ifPresent(folder ->
            report(
                place,
                new Occupied(folder, "the run file's folder", intent.sourceRoot().place()),
                findings));
  }

  /** The images are only known once there is a lock. */
  static void clearOfImage(Located<AbsolutePath> image, Intent intent, Findings findings) {
    Located<Output> output = intent.output();
    if (output != null
        && findings.isValid(output.at("root"))
        && intent.resolve(output.value().root()).filter(image.value()::overlaps).isPresent()) {
      report(output.at("root"), new Occupied(image.value(), "an image", image.place()), findings);
    }
  }

  private static void report(Place root, Occupied other, Findings findings) {
    findings
        .report(
            Code.OUTPUT_DESTINATION,
            root,
            "the destination overlaps {}, `{}`",
            other.what,
            other.path)
        .beside(other.place, "that comes from here")
        .help("choose a new folder of its own, or remove `root` to use the run's `merge-output`");
  }

  private static List<Occupied> occupied(Intent intent) {
    Place workspace = intent.profile().at("workspace_root");
    List<Occupied> all = new ArrayList<>();
    intent
        .profile()
        .value()
        .workspace()
        .reserved()
        .forEach(folder -> all.add(new Occupied(folder, "the workspace's own state", workspace)));
    for (Located<AuthoredPath> input : intent.inputPaths()) {
      intent
          .resolve(input.value())
          .ifPresent(path -> all.add(new Occupied(path, "an input", input.place())));
    }
    all.add(new Occupied(intent.managedAssets(), "the managed assets", workspace));
    intent
        .buildersOwnSeedPath()
        .ifPresent(path ->
            all.add(
                new Occupied(
                    path, "the builder's seed", requireNonNull(intent.builder()).seedPath())));
    return all;
  }
}
