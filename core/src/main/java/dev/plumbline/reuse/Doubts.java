package dev.plumbline.reuse;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Server;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Launchers;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that depend on something without a pin or a time, and says why. Nothing shows
 * that they are unchanged. A hosted model is known by its name.
 */
public final class Doubts {
  private Doubts() {}

  /** Because of a tool, a server or a remote validator. */
  public static Map<String, String> ofServices(Definition run) {
    return each(
        run,
        (_, column) ->
            Optional.of("its remote validator has no pin")
                .filter(_ -> column.at("validator_type").spelling().equals("remote"))
                .or(() -> tool(run, column))
                .or(() -> server(run, column)));
  }

  /**
   * Because of a function or a plugin. {@code found} has what the code may read in a job, or is
   * null if it does not load. {@code ofRecipe} is the lock's doubt, which counts for all code.
   */
  public static Map<String, String> ofCode(
      Definition run, @Nullable Map<String, String> found, @Nullable String ofRecipe) {
    return each(
        run,
        (name, column) ->
            Optional.of("columns/" + name)
                .filter(_ -> Definition.runsCode(column))
                .flatMap(key -> code(found, key, "its code", ofRecipe))
                .or(() ->
                    run.batchProcessors().stream()
                        .map(processor -> processor.at("name").spelling())
                        .flatMap(each ->
                            code(
                                found,
                                "processors/" + each,
                                Words.fill("the processor `{}`", each),
                                ofRecipe)
                                .stream())
                        .findFirst()));
  }

  private static Optional<String> code(
      @Nullable Map<String, String> found, String key, String subject, @Nullable String ofRecipe) {
    if (found == null) {
      return Optional.of(subject + " could not be loaded, so what it reads is not known");
    }
    return Optional.ofNullable(found.get(key))
        .map(
            doubt -> Words.fill("{} {} in the job, where what it reads has no pin", subject, doubt))
        .or(() -> Optional.ofNullable(ofRecipe));
  }

  private static Optional<String> tool(Definition run, Place column) {
    return run.plan().invocation().authored().mcpProviders().stream()
        .filter(each -> run.toolServersOf(column).contains(each.name().text()))
        .flatMap(each ->
            switch (each) {
              case McpProvider.Remote _ ->
                  Stream.of(
                      Words.fill("its tool server `{}` is remote, and has no pin", each.name()));
              case McpProvider.Stdio stdio ->
                  Launchers.unpinned(
                      Stream.concat(Stream.of(stdio.command()), stdio.args().stream()).toList())
                      .map(launcher -> startedBy("tool server", launcher))
                      .stream();
            })
        .findFirst();
  }

  /** An image's digest pins all that is in it. */
  private static Optional<String> server(Definition run, Place column) {
    return run.plan().deployments().stream()
        .filter(each ->
            each.image() == null
                && run.aliasesOf(column).stream().anyMatch(each.authored()::serves))
        .map(each -> each.authored().server())
        .map(Server::command)
        .flatMap(command -> Launchers.unpinned(command == null ? List.of() : command).stream())
        .map(launcher -> startedBy("server", launcher))
        .findFirst();
  }

  private static String startedBy(String what, String launcher) {
    return Words.fill("its {} is started by `{}`, so its code has no pin", what, launcher);
  }

  private static Map<String, String> each(
      Definition run, BiFunction<String, Place, Optional<String>> doubt) {
    Map<String, String> doubts = new TreeMap<>();
    run.columns()
        .forEach(
            (name, column) -> doubt.apply(name, column).ifPresent(why -> doubts.put(name, why)));
    return doubts;
  }

  /**
   * The columns of an earlier run that may hold cut answers, unless both runs mark them.
   *
   * @param cutColumns those for which the earlier run's own requests got a cut answer
   */
  public static Map<String, String> ofCutAnswers(
      ResolvedPlan earlier, ResolvedPlan now, List<String> cutColumns) {
    CutAnswers before = earlier.invocation().authored().cutAnswers();
    Map<String, String> doubts = new TreeMap<>();
    if (before == null
        || (before == CutAnswers.KEEP && now.invocation().authored().cutAnswers() != before)) {
      Reuse reuse = earlier.reuse();
      for (Reuse.Column column : reuse == null ? List.<Reuse.Column>of() : reuse.columns()) {
        if (column.asksModel() && reuse != null && reuse.copiedValues(column.name()) > 0) {
          doubts.put(column.name(), "the earlier run may have copied cut answers");
        }
      }
      cutColumns.forEach(column -> doubts.put(column, "the earlier run has kept cut answers"));
    }
    return doubts;
  }
}
