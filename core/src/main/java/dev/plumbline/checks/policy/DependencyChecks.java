package dev.plumbline.checks.policy;

import dev.plumbline.checks.invariants.ClientChecks;
import dev.plumbline.checks.invariants.FactChecks;
import dev.plumbline.config.Client;
import dev.plumbline.config.Dependencies;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedDependencies;
import dev.plumbline.python.Requirement;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether the lock's packages are the ones that the run asks for. */
public final class DependencyChecks {
  private DependencyChecks() {}

  public static void check(Located<Client> client, Located<Lock> lock, Findings findings) {
    Located<LockedDependencies> locked = lock.part("dependencies", Lock::dependencies);
    List<Located<LockedDependencies.Wheel>> wheels =
        locked.items("packages", LockedDependencies::packages);
    Place installed = lock.at("client_runtime", "distributions");
    Map<String, String> versions = new HashMap<>();
    lock.value()
        .clientRuntime()
        .distributions()
        .forEach(each -> versions.put(each.name(), each.version()));

    sameSource(client.part("dependencies", Client::dependencies), locked, findings);
    ClientChecks.distinct(locked.items("requirements", LockedDependencies::requirements), findings);
    FactChecks.sorted(Code.LOCK_PACKAGES, wheels, LockedDependencies.Wheel::name, findings);
    for (Located<LockedDependencies.Wheel> wheel : wheels) {
      if (versions.containsKey(wheel.value().name())) {
        findings
            .report(
                Code.LOCK_PACKAGES,
                wheel.at("name"),
                "`{}` is already installed in the client's Python, and cannot be replaced",
                wheel.value().name())
            .given(installed)
            .help(FactChecks.LOCK_AGAIN);
      }
    }
    Map<String, Sha256> digests = new HashMap<>();
    for (LockedDependencies.Wheel wheel : locked.value().packages()) {
      versions.put(wheel.name(), wheel.version());
      digests.put(wheel.name(), wheel.sha256());
    }
    for (Located<Requirement> requirement :
        locked.items("requirements", LockedDependencies::requirements)) {
      String name = requirement.value().packageName();
      unmet(requirement.value(), versions.get(name), digests.get(name))
          .ifPresent(reason ->
              findings
                  .report(
                      Code.LOCK_SATISFIES,
                      locked.at("packages"),
                      "the requirement for `{}` is not met: {}",
                      name,
                      reason)
                  .beside(requirement.place(), "this is the requirement")
                  .given(installed, locked.at("packages"))
                  .help(FactChecks.LOCK_AGAIN));
    }
  }

  private static Optional<String> unmet(
      Requirement requirement, @Nullable String version, @Nullable Sha256 digest) {
    if (version == null) {
      return Optional.of("there is no such package");
    }
    if (requirement.wheelDigest().isPresent()) {
      return requirement.wheelDigest().get().equals(digest)
          ? Optional.empty()
          : Optional.of("no wheel has the digest that it names");
    }
    return requirement.allows(version)
        ? Optional.empty()
        : Optional.of("the version is " + version);
  }

  private static void sameSource(
      Located<Dependencies> wanted, Located<LockedDependencies> locked, Findings findings) {
    LocalPath file = wanted.value().lockFile();
    LockedDependencies.LockFile lockedFile = locked.value().lockFile();
    if (!Objects.equals(file, lockedFile == null ? null : lockedFile.path())) {
      findings
          .report(
              Code.LOCK_REQUIREMENTS,
              locked.at("lock_file"),
              "the lock was made with {}, and the run has {}",
              describe(lockedFile == null ? null : lockedFile.path()),
              describe(file))
          .showing(wanted.at("lock_file"), "the run names it here")
          .given(wanted.at("lock_file"), wanted.at("requirements"), locked.at("lock_file"))
          .help(FactChecks.LOCK_AGAIN);
    } else if (file == null
        && !locked.value().requirements().equals(wanted.value().requirements())) {
      findings
          .report(
              Code.LOCK_REQUIREMENTS,
              locked.at("requirements"),
              "the lock was made for other requirements than the run has")
          .beside(wanted.at("requirements"), "these are the run's")
          .given(locked.at("requirements"))
          .help(FactChecks.LOCK_AGAIN);
    }
  }

  private static String describe(@Nullable LocalPath file) {
    return file == null ? "no `lock_file`" : "the `lock_file` `" + file + "`";
  }
}
