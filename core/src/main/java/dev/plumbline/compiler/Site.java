package dev.plumbline.compiler;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.FactChecks;
import dev.plumbline.config.GpusPerNode;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Lock;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is known of the machine before a profile is selected: from the lock, if there is one. */
record Site(
    @Nullable Located<Lock> lock,
    Located<Optional<AbsolutePath>> sourceRoot,
    List<String> hostnames) {
  static Site of(Located<Lock> lock, Options options) {
    List<String> locked = requireNonNullElse(lock.value().hostnames(), List.of());
    return new Site(
        lock,
        lock.part("source_root", facts -> Optional.ofNullable(facts.sourceRoot())),
        options.hostnames().isEmpty() ? locked : options.hostnames());
  }

  static Site withoutLock(@Nullable AbsolutePath folder, Options options) {
    return new Site(
        null, new Located<>(Optional.ofNullable(folder), Place.nowhere()), options.hostnames());
  }

  /** The GPUs of one node of the job, and the place that says so. */
  Located<Integer> gpusPerNode(
      Located<Profile> profile, boolean hasDeployments, Findings findings) {
    Place place = profile.at("gpus_per_node");
    GpusPerNode declared = profile.value().gpusPerNode();
    Integer seen = lock == null ? null : lock.value().gpusPerNode();
    if (declared != GpusPerNode.Word.AUTO) {
      int gpus = declared instanceof GpusPerNode.Count count ? count.gpus() : 0;
      if (lock != null && seen != null && seen != gpus) {
        findings
            .report(
                Code.LOCK_GPUS,
                lock.at("gpus_per_node"),
                "the nodes report {}, but the profile says {}",
                Words.count(seen, "GPU"),
                gpus)
            .beside(place, "it says so here")
            .help("correct the profile, or {}", FactChecks.LOCK_AGAIN);
        findings.doubt(place);
      }
      return new Located<>(hasDeployments ? gpus : 0, place);
    }
    if (!hasDeployments) {
      return new Located<>(0, place);
    }
    if (lock != null && seen != null) {
      return new Located<>(seen, lock.at("gpus_per_node"));
    }
    if (lock != null) {
      findings
          .report(
              Code.LOCK_GPUS,
              lock.at("gpus_per_node"),
              "the lock does not say how many GPUs a node has")
          .beside(place, "the profile leaves that to the lock")
          .help("write the number in the profile, or {}", FactChecks.LOCK_AGAIN);
    }
    findings.doubt(place);
    return new Located<>(1, place);
  }
}
