package dev.plumbline.runner.merge;

import dev.plumbline.config.Output;
import dev.plumbline.config.Shaping;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedOutput;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.system.YamlText;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The YAML at the top of a dataset card, which the Hub and {@code load_dataset} read. */
record CardHeader(
    ResolvedOutput output, CollectionResult result, Builder builder, List<DataFile> attachments) {
  private static final String DEFAULT = "default";

  /** {@code datasets} refuses a config whose name has one of these characters. */
  private static final Pattern NO_NAME = Pattern.compile("[<>:/\\\\|?*]");

  String text() {
    Shaping.Card card = output.shaping().card();
    Node.Mapping header =
        Node.Mapping.EMPTY
            .with(
                "tags",
                Node.of(
                    Stream.concat(Stream.of("synthetic", "datadesigner"), card.tags().stream())
                        .distinct()
                        .toList(),
                    Node::of))
            .with(
                "configs",
                Node.of(
                    Stream.concat(
                            Stream.of(rows()),
                            builder.processors().stream()
                                .flatMap(each -> processor(each.at("name").spelling()).stream()))
                        .toList(),
                    config -> config));
    header = card.license() == null ? header : header.with("license", card.license());
    header =
        card.language().isEmpty()
            ? header
            : header.with("language", Node.of(card.language(), Node::of));
    return "---\n" + YamlText.of(header) + "---";
  }

  /** A split without rows has no file, and {@code load_dataset} would fail on it. */
  private Node rows() {
    Map<String, String> patterns = new LinkedHashMap<>();
    Stream.concat(output.shaping().splitNames().stream(), Stream.of(CollectionResult.UNSPLIT))
        .filter(start ->
            result.dataFiles().stream().map(CollectionResult::splitOf).anyMatch(start::equals))
        .forEach(start ->
            patterns.put(
                start.equals(CollectionResult.UNSPLIT) ? Shaping.TRAIN : start,
                "%s/%s-*.%s".formatted(DatasetFiles.DATA, start, Words.of(output.format()))));
    return config(DEFAULT, patterns);
  }

  /** Empty unless the processor has written Parquet files. Those of a plugin cannot be split. */
  private Optional<Node> processor(String name) {
    String path = "processors-files/" + name;
    String literal = path.replace("[", "[[]");
    Set<String> files =
        attachments.stream().map(file -> file.relativePath().text()).collect(Collectors.toSet());
    Map<String, String> patterns = new LinkedHashMap<>();
    output.shaping().splitNames().stream()
        .filter(split -> files.contains(path + "/" + split + "-00000.parquet"))
        .forEach(split -> patterns.put(split, literal + "/" + split + "-*.parquet"));
    String whole = output.shaping().splits().isEmpty() ? Shaping.TRAIN : "unsplit";
    if (files.contains(path + ".parquet")) {
      patterns.put(whole, literal + ".parquet");
    } else if (patterns.isEmpty()
        && files.stream()
            .anyMatch(file -> file.matches(Pattern.quote(path) + "/[^/]*\\.parquet"))) {
      patterns.put(whole, literal + "/*.parquet");
    }
    // `datasets` reads all the configs of a folder in one format.
    return Optional.of(
            config(
                name.equals(DEFAULT) ? "processor-" + name : NO_NAME.matcher(name).replaceAll("_"),
                patterns))
        .filter(_ -> !patterns.isEmpty() && output.format() == Output.FileFormat.PARQUET);
  }

  private static Node config(String name, Map<String, String> patternsBySplit) {
    return Node.Mapping.EMPTY
        .with("config_name", name)
        .with(
            "data_files",
            Node.of(
                List.copyOf(patternsBySplit.entrySet()),
                each ->
                    Node.Mapping.EMPTY.with("split", each.getKey()).with("path", each.getValue())));
  }
}
