package dev.plumbline.cli;

import dev.plumbline.cli.render.CheckSummary;
import dev.plumbline.cli.render.PlanSummary;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.runner.locking.ProfileSurvey;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.starter.StarterProfile;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/** {@code plumb profile}. */
final class ProfileCommands {
  private ProfileCommands() {}

  static final class Init implements Command {
    private final Syntax syntax =
        new Syntax(
            "Write a profile for this cluster, from what Slurm reports.",
            "Without Slurm, write a profile for this machine.");
    private final Supplier<Optional<Path>> file =
        syntax.option(
            "--profile-file",
            "FILE",
            Path::of,
            "Default: $DATA_DESIGNER_SLURM_PROFILE_FILE, else ~/.data-designer-slurm-profile.yml.");
    private final Supplier<Optional<Path>> workspace =
        syntax.option(
            "--workspace-root",
            "FOLDER",
            Path::of,
            "For runs and images. Default: plumb in $SCRATCH, else in $HOME.");
    private final Supplier<Optional<String>> partition =
        syntax.option("--partition", "NAME", text -> text, "Default: one with GPUs.");
    private final Supplier<Optional<String>> account =
        syntax.option(
            "--account",
            "NAME",
            text -> Syntax.identifier(text).text(),
            "Default: your default account.");

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      StarterProfile starter =
          new StarterProfile(
              console.host(),
              new StarterProfile.Choices(workspace.get(), partition.get(), account.get()));
      return console.finish(
          RunnerException.catching(
              "", () -> starter.write(new ProfileFile(console.host(), file.get().orElse(null)))),
          path ->
              Words.fill(
                  "wrote {}\nnext: read it, try it with plumb doctor, and then plumb init\n", path),
          path -> Node.Mapping.EMPTY.with("profile_file", path.toString()));
    }
  }

  static final class Validate implements Command {
    private final Syntax syntax =
        new Syntax("Check a profile file, and check the selected profile against the cluster.");
    private final ProfileArguments arguments = new ProfileArguments(syntax);

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      ProfileFile file = arguments.file(console.host());
      Result<ProfileSurvey> result =
          ProgressLine.showing(
              console, progress -> ProfileSurvey.of(file, arguments.options(null), progress));
      return console.finish(
          result.then(survey -> Result.unlessErrors(survey.checked().diagnostics(), () -> survey)),
          survey ->
              CheckSummary.text(file.path().orElseThrow(), survey.checked())
                  + Words.fill(
                      "selected {}, with the workspace {}\n",
                      PlanSummary.selection(survey.selection()),
                      survey.profile().workspaceRoot()),
          survey ->
              CheckSummary.json(survey.checked())
                  .with("selected_cluster", String.valueOf(survey.selection().clusterName()))
                  .with("workspace_root", survey.profile().workspaceRoot().text()));
    }
  }
}
