package dev.plumbline.cli;

import dev.plumbline.cli.render.DiffSummary;
import dev.plumbline.compiler.Difference;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanOutline;
import dev.plumbline.compiler.Stage;
import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.shape.Findings;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

final class DiffCommand implements Command {
  private final Syntax syntax =
      new Syntax("Compare two plans or run files. The exit code is 1 if they differ.");
  private final Supplier<Path> first =
      syntax.parameter("A", Path::of, "A saved plan, or a run file.");
  private final Supplier<Path> second =
      syntax.parameter("B", Path::of, "The plan or run file to compare with A.");
  private final Supplier<Optional<String>> stage =
      syntax.option(
          "--stage",
          "NAME",
          text -> text,
          "Of run files with stages, compare this one. Default: each.");
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    RunFiles before = new RunFiles(profile.file(console.host()), first.get(), null);
    RunFiles after = new RunFiles(profile.file(console.host()), second.get(), null);
    SequencedMap<String, String> reviewedBefore = stagesOf(before);
    SequencedMap<String, String> reviewedNow = stagesOf(after);
    List<String> old = List.copyOf(reviewedBefore.keySet());
    List<String> now = List.copyOf(reviewedNow.keySet());
    if (stage.get().filter(name -> !old.contains(name) || !now.contains(name)).isPresent()) {
      return console.usage(
          "the files do not both have that stage",
          "leave out `--stage`, to compare all their stages");
    }
    boolean isSame = old.equals(now) || stage.get().isPresent();
    Result<List<Difference>> result =
        Result.of(
            isSame
                ? List.of()
                : List.of(
                    new Difference(
                        "stages", Node.of(old, Node::of), Node.of(now, Node::of), null)));
    boolean lacksContents = false;
    for (String name :
        old.isEmpty() && now.isEmpty()
            ? List.of("")
            : old.stream()
                .filter(now::contains)
                .filter(each -> stage.get().orElse(each).equals(each))
                .toList()) {
      if (!Objects.equals(reviewedBefore.get(name), reviewedNow.get(name))) {
        Difference review =
            new Difference(
                name + ": reviewed",
                Node.of(reviewedBefore.getOrDefault(name, "")),
                Node.of(reviewedNow.getOrDefault(name, "")),
                null);
        result = result.map(earlier -> Stream.concat(earlier.stream(), Stream.of(review)).toList());
      }
      Result<List<PlanOutline>> both =
          outline(before, old.indexOf(name)).and(outline(after, now.indexOf(name)), List::of);
      lacksContents |=
          both.value()
              .filter(pair -> !pair.stream().allMatch(PlanOutline::hasContents))
              .isPresent();
      result =
          result.and(
              both,
              (earlier, pair) ->
                  Stream.concat(
                          earlier.stream(),
                          pair.getFirst().differencesTo(pair.getLast()).stream()
                              .map(each ->
                                  name.isEmpty()
                                      ? each
                                      : new Difference(
                                          name + ": " + each.subject(),
                                          each.before(),
                                          each.after(),
                                          each.consequence())))
                      .toList());
    }
    if (!console.json() && lacksContents) {
      console.note(
          "the contents of models, seeds and images are compared only between saved plans");
    }
    Exit exit = console.finish(result, DiffSummary::text, DiffSummary::json);
    return result.value().filter(differences -> !differences.isEmpty()).isPresent()
        ? Exit.REFUSED
        : exit;
  }

  /** Each with its reviewed file, or with an empty text. */
  private static SequencedMap<String, String> stagesOf(RunFiles files) {
    SequencedMap<String, String> stages = new LinkedHashMap<>();
    files.root().filter(StageFile::listsStages).stream()
        .flatMap(root -> StageFile.read(root, List.of(), new Findings()).stages().stream())
        .forEach(each ->
            stages.put(
                each.name().text(),
                each.reviewed(new Findings()).map(file -> file.place().spelling()).orElse("")));
    return stages;
  }

  /** {@code stage} is -1 for a file without stages. */
  private Result<PlanOutline> outline(RunFiles files, int stage) {
    Options options = profile.options(null);
    return files.outline(
        stage < 0
            ? options
            : options.forStage(
                new Stage(
                    stage,
                    List.of(),
                    stage == 0 ? null : Stage.Seed.open(Integer.MAX_VALUE),
                    List.of())));
  }
}
