package dev.plumbline.compiler.draft;

import dev.plumbline.checks.invariants.ProfileChecks;
import dev.plumbline.compiler.Options;
import dev.plumbline.config.Catalog;
import dev.plumbline.config.HostPattern;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.plan.Selection;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The profile that applies, and why. */
record ProfileChoice(Located<Profile> profile, Selection selection) {
  private static final String BUILT_IN = "<built-in local profile>";

  /** Chooses by {@code --cluster}, then by host name, then the catalog's default. */
  static ProfileChoice from(
      Located<Catalog> catalog, SubmitMachine machine, Options options, Findings findings) {
    ProfileChecks.check(catalog, findings);
    Map<String, Profile> clusters = catalog.value().clusters();
    if (options.cluster() != null) {
      if (!clusters.containsKey(options.cluster())) {
        findings
            .report(
                Code.CLUSTER_KNOWN,
                catalog.at("clusters"),
                "`--cluster` asks for `{}`, which is not in this file",
                options.cluster())
            .help("{}", Spelling.suggest(options.cluster(), clusters.keySet(), "use"));
      }
      return select(catalog, options.cluster(), Selection.Reason.EXPLICIT, null, machine, findings);
    }
    List<Match> matches = matches(catalog, machine.hostnames());
    if (matches.size() > 1) {
      List<String> names = Words.quoted(matches.stream().map(Match::cluster).toList());
      Findings.Finding finding =
          findings.report(
              Code.HOST_AMBIGUOUS,
              catalog.at("clusters"),
              "this machine's name selects {}",
              Words.and(names));
      for (Match match : matches.stream().limit(4).toList()) {
        finding = finding.beside(match.pattern.place(), "this matches");
      }
      finding.help("narrow the patterns, or choose one with `--cluster`");
      return unknown(findings);
    }
    if (matches.size() == 1) {
      Match match = matches.getFirst();
      return select(
          catalog,
          match.cluster,
          Selection.Reason.HOSTNAME,
          match.pattern.value().glob(),
          machine,
          findings);
    }
    // A pattern that could not be read might have matched.
    boolean sure =
        findings.isValid(catalog.at("default_cluster"))
            && clusters.keySet().stream()
                .allMatch(name -> findings.isValid(catalog.at("clusters", name, "host_patterns")));
    return sure || clusters.size() == 1
        ? select(
            catalog,
            catalog.value().defaultCluster().text(),
            Selection.Reason.DEFAULT,
            null,
            machine,
            findings)
        : unknown(findings);
  }

  static ProfileChoice builtIn(
      SubmitMachine machine, Options options, String runFile, Findings findings) {
    Optional<AbsolutePath> folder = machine.sourceRoot().value();
    if (options.cluster() != null || folder.isEmpty()) {
      String cause =
          options.cluster() != null
              ? "`--cluster` is given, but there is no profile file to find it in"
              : "there is no profile file, and the built-in one needs the lock's `source_root` for its workspace";
      if (options.cluster() != null || findings.isValid(machine.sourceRoot().place())) {
        findings.add(
            Diagnostic.about(
                runFile, Code.PROFILE_MISSING, cause, "pass one with `--profile-file`"));
      }
      return unknown(findings);
    }
    // Written out and read back, so that a diagnostic can show its lines like those of any file.
    Profile profile = Profile.local(folder.get());
    Place root =
        Loader.json(
            new Source(BUILT_IN, Canonical.PRETTY.bytes(Profile.SHAPE.write(profile))), findings);
    if (!findings.isValid(machine.sourceRoot().place())) {
      findings.markInvalid(root.at("workspace_root"));
    }
    return new ProfileChoice(new Located<>(profile, root), Selection.INJECTED);
  }

  private record Match(String cluster, Located<HostPattern> pattern) {}

  /** For each cluster that matches, the first matching pattern in code point order. */
  private static List<Match> matches(Located<Catalog> catalog, List<String> hostnames) {
    List<Match> matches = new ArrayList<>();
    catalog
        .value()
        .clusters()
        .forEach((name, profile) ->
            Located.each(profile.hostPatterns(), catalog.at("clusters", name, "host_patterns"))
                .stream()
                .filter(pattern -> hostnames.stream().anyMatch(pattern.value()::matches))
                .min(
                    Comparator.comparing(
                        pattern -> pattern.value().glob(), Characters.CODE_POINT_ORDER))
                .ifPresent(pattern -> matches.add(new Match(name, pattern))));
    return matches;
  }

  private static ProfileChoice select(
      Located<Catalog> catalog,
      String name,
      Selection.Reason reason,
      @Nullable String pattern,
      SubmitMachine machine,
      Findings findings) {
    Profile profile = catalog.value().clusters().get(name);
    if (profile == null || !Identifier.FORMAT.accepts(name)) {
      return unknown(findings);
    }
    Sha256 digest = Sha256.of(Canonical.COMPACT, Catalog.SHAPE.write(catalog.value()));
    AbsolutePath path = machine.lock() == null ? null : machine.lock().value().catalogPath();
    return new ProfileChoice(
        new Located<>(profile, catalog.at("clusters", name)),
        new Selection(reason, new Identifier(name), pattern, path, digest));
  }

  /** A placeholder, marked invalid so that no finding is based on it. */
  private static ProfileChoice unknown(Findings findings) {
    return new ProfileChoice(
        new Located<>(Profile.SHAPE.example(), Loader.unread("", findings)), Selection.INJECTED);
  }
}
