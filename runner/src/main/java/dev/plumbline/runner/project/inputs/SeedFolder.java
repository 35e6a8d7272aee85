package dev.plumbline.runner.project.inputs;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the files in a folder that have a seed's rows. It refuses a folder that leaves a doubt. */
record SeedFolder(Path folder) {
  private static final Pattern NO_ROWS =
      Pattern.compile(
          "[._].*|.*\\.lock\\.json|dataset_infos?\\.json|(?i:readme|licen[cs]e).*|.*\\.md");
  private static final Pattern SPLIT =
      Pattern.compile("(?<![a-z])(train|test|dev|eval|val(?:id(?:ation)?)?)(?![a-z])");

  /** The files, in the order of their rows. */
  List<Path> tables() throws RunnerException {
    try {
      if (has(CollectionResult.FILE)) {
        List<Path> files = ownParts();
        requireOne("split", files, file -> name(file).replaceFirst("-.*", ""));
        return files;
      }
      if (has(CollectionResult.INCOMPLETE_FILE)) {
        return matching("part-", "");
      }
      if (has("dataset_dict.json")) {
        return onlySplit();
      }
      if (has("state.json") && has("dataset_info.json")) {
        return listed("state.json", "_data_files", "filename");
      }
      if (has(RunFolder.RUN) && has(RunFolder.PLAN)) {
        throw RunnerException.of(Code.SEED_FILE, "`{}` is a run's folder", folder)
            .help("name the folder of its dataset, which `plumb status` shows");
      }
      return alike(below(folder));
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, folder, failure);
    }
  }

  /** The files whose names have this start and end. A dataset's records are never among them. */
  List<Path> matching(String start, String end) throws RunnerException {
    try {
      boolean isDataset = has(CollectionResult.FILE);
      List<Path> files =
          (isDataset ? ownParts() : Folders.list(folder))
              .stream()
                  .filter(file -> folder.equals(file.getParent()))
                  .filter(file -> name(file).startsWith(start) && name(file).endsWith(end))
                  .toList();
      if (files.isEmpty()) {
        throw RunnerException.of(
                Code.INPUT_MISSING, "no file in `{}` matches `{}*{}`", folder, start, end)
            .help(
                !isDataset
                    ? "check the folder and the ending"
                    : "this is a dataset: name its folder, without a pattern");
      }
      requireOne("format", files, SeedFolder::ending);
      return files;
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, folder, failure);
    }
  }

  private List<Path> ownParts() throws IOException, RunnerException {
    return listed(CollectionResult.FILE, "files", "relative_path");
  }

  private List<Path> listed(String record, String list, String key)
      throws IOException, RunnerException {
    List<Path> files = new ArrayList<>();
    for (Node item : items(record, list)) {
      files.add(folder.resolve(String.valueOf(item.string(key))));
    }
    return files;
  }

  private List<Path> onlySplit() throws IOException, RunnerException {
    List<String> splits =
        items("dataset_dict.json", "splits").stream()
            .map(split -> split instanceof Node.Text name ? name.text() : "")
            .toList();
    if (splits.size() > 1) {
      throw RunnerException.of(
              Code.SEED_FILE, "`{}` has more than one split: {}", folder, quoted(splits))
          .help("name one, as in `{}`", folder.resolve(splits.getFirst()));
    }
    return new SeedFolder(folder.resolve(splits.getFirst()))
        .listed("state.json", "_data_files", "filename");
  }

  private List<Node> items(String record, String list) throws IOException, RunnerException {
    List<Node> items =
        Json.parse(Reads.allBytes(folder.resolve(record)))
            .map(node -> Json.items(node.get(list)))
            .orElse(List.of());
    if (items.isEmpty()) {
      throw RunnerException.of(Code.SEED_FILE, "`{}` has no `{}`", folder.resolve(record), list)
          .help("copy or save the dataset again");
    }
    return items;
  }

  /** Hidden files and folders are left out, as are the files that only describe a dataset. */
  private static List<Path> below(Path folder) throws IOException {
    return Folders.walkThroughLinks(folder).stream()
        .filter(file -> !Reads.isDirectory(file))
        .filter(file -> {
          for (Path part : folder.relativize(file)) {
            if (NO_ROWS.matcher(part.toString()).matches()) {
              return false;
            }
          }
          return true;
        })
        .toList();
  }

  private List<Path> alike(List<Path> all) throws RunnerException {
    List<Path> files = all.stream().filter(file -> SeedName.of(file).isPresent()).toList();
    if (files.isEmpty()) {
      throw RunnerException.of(Code.SEED_FILE, "the folder `{}` has no file of rows", folder)
          .help("a seed file ends in {}", SeedName.ENDINGS);
    }
    requireOne("format", files, SeedFolder::ending);
    if (files.size() < all.size()
        && files.stream().allMatch(file -> name(file).endsWith(".json"))) {
      throw RunnerException.of(
              Code.SEED_FILE, "the JSON files in `{}` may only describe its other files", folder)
          .help("if they have the rows, name them, as in `{}`", pattern(files));
    }
    List<Path> named = files.stream().filter(file -> !split(file).isEmpty()).toList();
    requireOne("split", named, this::split);
    Set<Path> stems = new HashSet<>();
    for (Path file : files) {
      if (!stems.add(file.resolveSibling(SeedName.of(file).orElseThrow().stem()))) {
        throw RunnerException.of(
                Code.SEED_FILE, "`{}` is there twice, with and without compression", file)
            .help("remove one, or name only one kind, as in `{}`", pattern(List.of(file)));
      }
    }
    return files;
  }

  private void requireOne(String what, List<Path> files, Function<Path, String> kindOf)
      throws RunnerException {
    Map<String, List<Path>> kinds =
        files.stream().collect(Collectors.groupingBy(kindOf, TreeMap::new, Collectors.toList()));
    if (kinds.size() > 1) {
      Map<String, Long> bytes = new TreeMap<>();
      for (Path file : files) {
        bytes.merge(kindOf.apply(file), Reads.size(file), Long::sum);
      }
      List<Path> largest =
          requireNonNull(
              kinds.get(Collections.max(bytes.entrySet(), Map.Entry.comparingByValue()).getKey()));
      throw RunnerException.of(
              Code.SEED_FILE,
              "the files in `{}` are of more than one {}: {}",
              folder,
              what,
              quoted(List.copyOf(kinds.keySet())))
          .help("name those that have the rows, as in `{}`", pattern(largest));
    }
  }

  /** A pattern that matches the first of these files, and those like it in its folder. */
  private static Path pattern(List<Path> files) {
    Path first = files.getFirst();
    String stem = SeedName.of(first).map(SeedName::stem).orElse(name(first));
    Matcher split = SPLIT.matcher(stem);
    return files.size() == 1
        ? first
        : requireNonNull(first.getParent())
            .resolve(
                stem.substring(0, split.find() ? split.end() : 0)
                    + "*"
                    + name(first).substring(stem.length()));
  }

  private String split(Path file) {
    Matcher split = SPLIT.matcher(folder.relativize(file).toString().toLowerCase(Locale.ROOT));
    return split.find() ? split.group() : "";
  }

  private static String ending(Path file) {
    return SeedName.of(file).map(SeedName::ending).orElse(name(file));
  }

  private static String quoted(List<String> names) {
    return Words.and(names.stream().map(name -> Words.fill("`{}`", name)).toList());
  }

  private boolean has(String name) {
    return Reads.exists(folder.resolve(name));
  }

  private static String name(Path file) {
    return String.valueOf(file.getFileName());
  }
}
