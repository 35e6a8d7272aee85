package dev.plumbline.checks.invariants;

import dev.plumbline.config.Catalog;
import dev.plumbline.config.GpusPerNode;
import dev.plumbline.config.HostPattern;
import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.platform.Platform;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import dev.plumbline.text.Characters;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The rules of a catalog, and of each profile in it whether or not it is selected. */
public final class ProfileChecks {
  /** Where a job keeps its scratch files inside a container. */
  private static final AbsolutePath SCRATCH = new AbsolutePath("/run/data-designer-slurm");

  private static final Pattern BREAKS_MOUNT_LIST = Pattern.compile("[,:]");

  private ProfileChecks() {}

  public static void check(Located<Catalog> catalog, Findings findings) {
    Map<String, Profile> clusters = catalog.value().clusters();
    String fallback = catalog.value().defaultCluster().text();
    if (!clusters.containsKey(fallback)) {
      findings
          .report(
              Code.DEFAULT_CLUSTER,
              catalog.at("default_cluster"),
              "there is no cluster named `{}`",
              fallback)
          .given(catalog.at("clusters", fallback))
          .help(
              "{}",
              clusters.isEmpty()
                  ? "describe it under `clusters`"
                  : Spelling.suggest(fallback, clusters.keySet(), "use"));
    }
    Repeats patterns = patterns(findings);
    clusters.forEach((name, profile) ->
        profile(new Located<>(profile, catalog.at("clusters", name)), patterns, findings));
  }

  public static void checkOne(Located<Profile> profile, Findings findings) {
    profile(profile, patterns(findings), findings);
  }

  private static Repeats patterns(Findings findings) {
    return new Repeats(
        Code.PATTERN_UNIQUE,
        "the host pattern",
        "keep it in one place, so that a host selects one cluster",
        findings);
  }

  private static void profile(Located<Profile> profile, Repeats patterns, Findings findings) {
    for (Located<HostPattern> pattern : profile.items("host_patterns", Profile::hostPatterns)) {
      patterns.see(Characters.fold(pattern.value().glob()), pattern.place());
    }
    String unsafe =
        Platform.of(profile.value()).unsafeCharacter(profile.value().workspaceRoot()).orElse(null);
    if (unsafe != null) {
      findings
          .report(
              Code.WORKSPACE_CHARACTERS,
              profile.at("workspace_root"),
              "`workspace_root` has {}, which Slurm would misread in a log path or mount",
              unsafe.isBlank() ? "whitespace" : "`" + unsafe + "`")
          .given(profile.at("scheduler", "type"))
          .help("choose a path without whitespace, `,`, `:`, `\\` or `%`");
    }
    gpuOptions(profile, findings);
    mounts(profile.items("container_mounts", Profile::containerMounts), findings);
  }

  private static void gpuOptions(Located<Profile> located, Findings findings) {
    Profile profile = located.value();
    Place perGpu = located.at("scheduler", "mem_per_gpu");
    boolean hasNone = profile.gpusPerNode() == GpusPerNode.Word.NONE;
    if (hasNone || profile.gpuRequestMode() != Profile.GpuRequestMode.GRES) {
      Place reason = located.at(hasNone ? "gpus_per_node" : "gpu_request_mode");
      if (profile.scheduler().memPerGpu() != null) {
        findings
            .report(
                Code.MEM_NEEDS_GRES,
                perGpu,
                "`mem_per_gpu` works only for GPUs that are asked for with `--gres`")
            .beside(reason, "this profile asks for none")
            .help("remove it, or give `memory` for each node instead");
      }
      if (profile.gpuType() != null) {
        findings
            .report(
                Code.GPU_TYPE_NEEDS_GRES,
                located.at("gpu_type"),
                "`gpu_type` works only for GPUs that are asked for with `--gres`")
            .beside(reason, "this profile asks for none")
            .help("remove it, and choose nodes with `scheduler.constraint` instead");
      }
    }
    if (profile.scheduler().memPerGpu() != null && profile.scheduler().options().memory() != null) {
      findings
          .report(
              Code.MEMORY_ONE_OF,
              located.at("scheduler", "memory"),
              "Slurm takes either `memory` or `mem_per_gpu`, not both")
          .beside(perGpu, "this is the other")
          .help("keep one; a run file's `memory` can still replace `mem_per_gpu`");
    }
  }

  private static void mounts(List<Located<Mount>> mounts, Findings findings) {
    Repeats repeats =
        new Repeats(
            Code.MOUNT_TARGET_UNIQUE,
            "the target",
            "give each mount a target of its own",
            findings);
    NavigableMap<String, Place> earlier = new TreeMap<>();
    for (Located<Mount> mount : mounts) {
      Located<AbsolutePath> target = mount.part("target", Mount::target);
      for (Located<AbsolutePath> path : List.of(mount.part("source", Mount::source), target)) {
        if (BREAKS_MOUNT_LIST.matcher(path.value().text()).find()) {
          findings
              .report(
                  Code.MOUNT_CHARACTERS,
                  path.place(),
                  "a mount's path cannot have `,` or `:`, which separate the mounts given to a container")
              .help("mount a folder above it, or rename it");
        }
      }
      if (target.value().overlaps(SCRATCH)) {
        findings
            .report(
                Code.MOUNT_SCRATCH,
                target.place(),
                "this target overlaps `{}`, where the job keeps its scratch files",
                SCRATCH)
            .help("choose another target");
      }
      repeats.see(target.value().text(), target.place());
      Map.Entry<String, Place> below = earlier.ceilingEntry(target.value() + "/");
      if (below != null && below.getKey().startsWith(target.value() + "/")) {
        findings
            .report(
                Code.MOUNT_HIDDEN, below.getValue(), "a later mount covers `{}`", below.getKey())
            .beside(target.place(), "this one is mounted over it")
            .help("list the outer mount first");
      }
      earlier.put(target.value().text(), target.place());
    }
  }
}
