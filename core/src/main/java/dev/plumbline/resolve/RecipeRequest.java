package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.BuilderInput;
import dev.plumbline.config.RecipeName;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All in a run file that a recipe's builder depends on.
 *
 * @param stage see {@link RecipeCode}
 */
public record RecipeRequest(
    RecipeName name,
    String arguments,
    List<String> seedReaders,
    List<String> deployed,
    AbsolutePath folder,
    @Nullable Integer stage) {

  /** Empty unless the builder is a recipe, and the run file's folder is known. */
  public static Optional<RecipeRequest> of(RunConfig run, Intent intent, @Nullable Integer stage) {
    BuilderInput input = run.builder();
    return input
        .recipe()
        .flatMap(name ->
            intent
                .sourceRoot()
                .value()
                .map(folder ->
                    new RecipeRequest(
                        name,
                        inWrittenOrder(requireNonNullElse(input.arguments(), Node.Mapping.EMPTY)),
                        requireNonNullElse(input.seedReaders(), List.of()),
                        run.deployments().stream()
                            .flatMap(each -> each.aliases().stream())
                            .sorted()
                            .toList(),
                        folder,
                        stage)));
  }

  public AbsolutePath file() {
    String path = name.file().text();
    return path.startsWith("/") ? new AbsolutePath(path) : folder.resolve(path);
  }

  /** Locks store it, so its form is fixed. */
  public Sha256 digest() {
    return Sha256.of(
        Canonical.COMPACT,
        (stage == null ? Node.Mapping.EMPTY : Node.Mapping.EMPTY.with("stage", Node.of(stage)))
            .with("file", file().text())
            .with("function", requireNonNullElse(name.function(), ""))
            .with("arguments", arguments)
            .with("seed_readers", Node.of(seedReaders, Node::of))
            .with("deployed", Node.of(deployed, Node::of))
            .with("folder", folder.text()));
  }

  private static String inWrittenOrder(Node value) {
    return switch (value) {
      case Node.Mapping object ->
          object.entries().stream()
              .map(entry ->
                  inWrittenOrder(Node.of(entry.name())) + ":" + inWrittenOrder(entry.value()))
              .collect(Collectors.joining(",", "{", "}"));
      case Node.Sequence list ->
          list.items().stream()
              .map(RecipeRequest::inWrittenOrder)
              .collect(Collectors.joining(",", "[", "]"));
      case Node.Foreign foreign -> inWrittenOrder(Node.of(foreign.text()));
      case Node.Scalar _ -> Canonical.COMPACT.text(value).strip();
    };
  }
}
