package dev.plumbline.cli;

import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.reuse.Accepting;
import dev.plumbline.runner.runs.RunCreator;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import java.util.Optional;

final class AcceptCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Make the dataset of a failed run, without the records that keep failing.",
          "This starts a new run, which copies the rows and lists those records as rejects. It needs no request and no GPU.");
  private final RunName run = new RunName(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    Host host = console.host();
    return run.toContinue(
        console,
        whole -> {
          RunDisplay failed = whole.current();
          Result<RunCreator.Opened> opened =
              ProgressLine.showing(
                  console,
                  progress ->
                      RunnerException.catching(
                              "",
                              () ->
                                  Accepting.compile(
                                      host, failed.session(), failed.handle(), progress))
                          .then(plan ->
                              RunCreator.of(host, plan)
                                  .open(
                                      RunCreator.Match.SAME_WORK,
                                      new Supplies(host, false, progress))));
          if (opened.value().isEmpty()) {
            return console.report(opened.diagnostics());
          }
          // A workflow takes the new run in place of the failed one, and goes on with its later
          // stages.
          Display display =
              whole instanceof StagesDisplay
                  ? whole
                  : run.display(console, opened.orElseThrow().run());
          if (display.equals(whole) || !opened.orElseThrow().isNew()) {
            display.resume(Optional.empty(), false);
          }
          return display.waitAndShow();
        });
  }
}
