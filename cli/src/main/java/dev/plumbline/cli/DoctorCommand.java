package dev.plumbline.cli;

import dev.plumbline.cli.render.DoctorSummary;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.doctor.Doctor;
import dev.plumbline.runner.doctor.SiteCheck;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

final class DoctorCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Try the cluster with one short job, before a real run depends on it.",
          "The job asks for two nodes and their GPUs. The command waits for it, and Ctrl-C cancels it.");
  private final Supplier<Optional<String>> image =
      syntax.option(
          "--image",
          "NAME",
          text -> Syntax.identifier(text).text(),
          "The image to start. Default: the first in `plumb image ls`.");
  private final Supplier<Optional<String>> nodes =
      syntax.option(
          "--nodes", "1|2", Syntax.oneOf(List.of("1", "2")), "With 1, the network is not checked.");
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    Result<Doctor.Report> result =
        ProgressLine.showing(
            console,
            progress ->
                Doctor.examine(
                    profile.file(console.host()),
                    profile.options(null),
                    image.get(),
                    nodes.get().map(Integer::valueOf).orElse(2),
                    progress));
    Doctor.Report report = result.value().orElse(null);
    if (report == null) {
      return console.report(result.diagnostics());
    }
    console.reportOrDefer(result.diagnostics());
    console.print(() -> DoctorSummary.text(report), () -> DoctorSummary.json(report));
    return console.report(
        report.checks().stream()
            .filter(check -> check.verdict() == SiteCheck.Verdict.FAILED)
            .map(check ->
                Diagnostic.about(
                    "",
                    Code.SITE_FAULT,
                    Words.fill("{}: {}", Words.of(check.subject()), check.message()),
                    check.help()))
            .toList());
  }
}
