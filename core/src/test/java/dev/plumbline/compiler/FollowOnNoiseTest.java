package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.document.Node;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One mistake gives one error, in its own place, wherever it is made. */
class FollowOnNoiseTest {
  private static final Scenario BASE = Scenario.EVERYTHING;

  record File(String name, Node tree, Function<Node, Scenario> replaced) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<File> files() {
    return Stream.of(
        new File(
            "run.json",
            BASE.run(),
            tree -> new Scenario(tree, BASE.profile(), BASE.lock(), Options.NONE)),
        new File(
            "profile.json",
            BASE.profile(),
            tree -> new Scenario(BASE.run(), tree, BASE.lock(), Options.NONE)),
        new File(
            "lock.json",
            BASE.lock(),
            tree -> new Scenario(BASE.run(), BASE.profile(), tree, Options.NONE)));
  }

  @ParameterizedTest
  @MethodSource("files")
  void valueOfTheWrongType(File file) {
    List<String> noisy = new ArrayList<>();
    Trees.values(file.tree)
        .forEach((pointer, value) -> {
          if (!pointer.startsWith("/builder/inline/")) {
            Node wrong = value instanceof Node.Sequence ? Node.of(true) : Trees.yaml("[[]]");
            noisy.addAll(unlessOneError(file, Trees.with(file.tree, pointer, wrong), pointer));
          }
        });
    assertThat(noisy).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("files")
  void misspeltKey(File file) {
    Pattern chosenByPeople =
        Pattern.compile(
            "/builder/inline/.*|.*/(\\d+|[A-Z_]+)|.*/(clusters|images|pins|model_concurrency)/[^/]*");
    List<String> noisy = new ArrayList<>();
    Trees.values(file.tree)
        .forEach((pointer, value) -> {
          if (!chosenByPeople.matcher(pointer).matches()) {
            Node misspelt = Trees.with(Trees.with(file.tree, pointer, null), pointer + "z", value);
            noisy.addAll(unlessOneError(file, misspelt, pointer));
          }
        });
    assertThat(noisy).isEmpty();
  }

  private static List<String> unlessOneError(File file, Node edited, String pointer) {
    List<String> found =
        file.replaced.apply(edited).compile().diagnostics().stream()
            .map(each -> each.location().file() + each.location().path() + " " + each.code())
            .toList();
    String parent = file.name + pointer.substring(0, pointer.lastIndexOf('/'));
    return found.size() == 1 && found.getFirst().startsWith(parent)
        ? List.of()
        : List.of(pointer + " gives " + found);
  }
}
