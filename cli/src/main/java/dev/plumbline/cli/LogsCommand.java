package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.cli.render.RunSummary;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Decision;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.runs.RunLogs;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

final class LogsCommand implements Command {
  private final Syntax syntax =
      new Syntax("Print the logs of one attempt: its job's, its servers' and its worker's.");
  private final Supplier<Optional<Integer>> shard =
      syntax.option(
          "--shard",
          "N",
          Syntax::index,
          "Default: the first that has failed, else the first that is unfinished.");
  private final Supplier<Optional<Integer>> ordinal =
      syntax.option("--attempt", "N", Syntax::index, "Default: the latest.");
  private final BooleanSupplier follow =
      syntax.flag("-f --follow", "Keep printing until the attempt ends.");
  private final RunName run = new RunName(syntax);
  private final Map<Path, Long> printed = new HashMap<>();
  private @Nullable Path current;

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.with(
        console,
        display -> {
          RunSession session = display.session();
          RunSnapshot snapshot = session.readRecords();
          int index =
              shard
                  .get()
                  .orElseGet(() ->
                      Stream.of(ShardState.FAILED, ShardState.UNSEEN)
                          .flatMap(each -> snapshot.shardsThatAre(each).stream())
                          .findFirst()
                          .orElse(0));
          if (index >= snapshot.shardStates().size()) {
            return console.usage(
                "the run has no shard " + index,
                "its last is " + (snapshot.shardStates().size() - 1));
          }
          int latest = snapshot.journalSummary().ordinal(index);
          int wanted = ordinal.get().orElse(latest);
          if (wanted < 1 || wanted > latest) {
            return console.usage(
                "shard " + index + " has " + Words.count(latest, "attempt"),
                "see `plumb status " + display.handle() + "`");
          }
          Decision.AttemptRef attempt = new Decision.AttemptRef(index, wanted);
          RunLogs logs = new RunLogs(session.run(), snapshot);
          if (console.json()) {
            console.print(
                RunSummary.identity(snapshot)
                    .with("logs", Node.of(logs.of(attempt), log -> Node.of(log.toString()))));
            return Exit.HOLDS;
          }
          for (boolean isLast = false; !isLast; ) {
            isLast =
                !follow.getAsBoolean()
                    || session.run().store().exists(attempt.folder().resolve(RunFolder.VERDICT));
            logs.of(attempt).forEach(log -> printNewOutput(console, log));
            Interrupt.sleep(Duration.ofMillis(isLast ? 0 : 500));
          }
          if (current == null) {
            console.note("shard " + index + " has printed nothing yet");
          }
          return Exit.HOLDS;
        });
  }

  private void printNewOutput(Console console, Path log) {
    while (true) {
      byte[] newBytes = RunLogs.from(log, printed.getOrDefault(log, 0L));
      if (newBytes.length == 0) {
        return;
      }
      if (!log.equals(current)) {
        console.print((current == null ? "" : "\n") + "==> " + log + " <==\n");
        current = log;
      }
      // A server's text may have escape sequences, which a terminal would obey.
      console.print(
          Stream.of(new String(newBytes, UTF_8).split("\r*\n", -1))
              .map(line -> Words.printable(Words.withoutColours(line).replace('\t', ' ')))
              .collect(Collectors.joining("\n")));
      printed.merge(log, (long) newBytes.length, Long::sum);
    }
  }
}
