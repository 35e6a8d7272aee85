package dev.plumbline.runner.locking;

import dev.plumbline.checks.EnvironmentChecks;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.config.Profile;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.plan.Selection;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.shape.Findings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks a profile, without a run, against this machine and its cluster. */
public record ProfileSurvey(Checked checked, Profile profile, Selection selection) {
  /** Selects the profile that applies, without checking the environment. */
  public static Result<Profile> select(ProfileFile file, Options options) {
    return source(file)
        .then(catalog -> {
          Findings findings = new Findings();
          ParsedRun draft = ParsedRun.ofProfile(catalog, file.host().completing(options), findings);
          return findings.result(draft.intent().profile()::value);
        });
  }

  public static Result<ProfileSurvey> of(
      ProfileFile file, Options options, Consumer<String> progress) {
    return source(file)
        .map(catalog -> {
          Host host = file.host();
          Findings findings = new Findings();
          ParsedRun draft = ParsedRun.ofProfile(catalog, host.completing(options), findings);
          ProbeContext context =
              new ProbeContext(
                  host,
                  draft.intent(),
                  Purpose.CHECK,
                  Optional.empty(),
                  new ResultCache(host),
                  findings,
                  new LinkedHashSet<>(),
                  progress);
          ObservedEnvironment observed =
              new ObservedEnvironment(
                  ClusterProbe.of(context).cluster(),
                  null,
                  Host.architecture(),
                  Map.of(),
                  Map.of(),
                  Map.of(),
                  null,
                  false,
                  true);
          EnvironmentChecks.run(draft.intent(), observed, findings);
          SubmissionProbe.check(context);
          PathProbe.workspace(context);
          PathProbe.mounts(context);
          if (context.profile().python() != null && context.canSeeCluster("the client's Python")) {
            var _ = PythonProbe.of(context);
          }
          List<Diagnostic> own =
              findings.diagnostics().stream()
                  .filter(
                      each -> !each.location().file().isEmpty() || each.code() == Code.UNAVAILABLE)
                  .toList();
          return new ProfileSurvey(
              new Checked(own, List.copyOf(context.skipped())),
              context.profile(),
              draft.selection());
        });
  }

  private static Result<Source> source(ProfileFile file) {
    return file.read()
        .then(source ->
            source
                .map(Result::of)
                .orElseGet(() ->
                    Result.refused(
                        Diagnostic.about(
                            "",
                            Code.PROFILE_MISSING,
                            "there is no profile file",
                            "make one with `plumb profile init`, or pass one with `--profile-file`"))));
  }
}
