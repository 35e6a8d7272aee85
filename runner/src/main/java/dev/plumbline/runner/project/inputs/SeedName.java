package dev.plumbline.runner.project.inputs;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the name of a seed's file says about its content.
 *
 * @param stem the name up to the ending
 * @param ending the format's ending, such as {@code jsonl}
 * @param compression {@code gz}, {@code zst}, or empty
 */
record SeedName(String stem, String ending, String compression) {
  static final String ENDINGS =
      "`.parquet`, `.arrow`, `.csv`, `.tsv`, `.json` or `.jsonl`; text may add `.gz` or `.zst`";

  /** pandas' manual names a file `.parquet.gzip`, where only the pages inside it are compressed. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?is)(.*)\\.(?:(arrows?|feather)|(parquet)(?:\\.gzip)?|(csv|tsv|jsonl?|ndjson)(?:\\.(?:(gz)(?:ip)?|(zst)d?))?)");

  /** Empty for a file that is not a table. */
  static Optional<SeedName> of(Path file) {
    Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
    return name.matches()
        ? Optional.of(new SeedName(name.group(1), matched(name, 2, 4), matched(name, 5, 6)))
        : Optional.empty();
  }

  static SeedName require(Path file) throws RunnerException {
    return of(file)
        .orElseThrow(() ->
            RunnerException.of(
                    Code.SEED_FILE,
                    "the ending of `{}` is not that of a seed file",
                    String.valueOf(file.getFileName()))
                .help("save it as {}", ENDINGS));
  }

  /** The name of the format in a {@code SeedFile}. */
  String format() {
    return switch (ending) {
      case "parquet" -> "parquet";
      case "csv", "tsv" -> "csv";
      case "json", "jsonl", "ndjson" -> "json";
      default -> "arrow";
    };
  }

  private static String matched(Matcher name, int firstGroup, int lastGroup) {
    for (int group = firstGroup; group <= lastGroup; group++) {
      if (name.group(group) != null) {
        return name.group(group).toLowerCase(Locale.ROOT);
      }
    }
    return "";
  }
}
