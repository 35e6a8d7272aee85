package dev.plumbline.runner.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.files.ParquetFooter;
import dev.plumbline.runner.files.Sources;
import dev.plumbline.state.FileFacts;
import dev.plumbline.text.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Counts the rows of a table, and so finds one that cannot be read to its end. */
final class SeedRows {
  private static final int BOM = 0xFEFF;
  private static final int LONGEST_HEADER = 1 << 20;

  private SeedRows() {}

  static long count(Path file) throws Obstacle {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    try {
      return switch (name.substring(name.lastIndexOf('.') + 1)) {
        case "parquet" -> parquet(file);
        case "csv" -> csv(file);
        case "json", "jsonl" -> json(file);
        default ->
            throw Obstacle.of(Code.SEED_FILE, "Data Designer cannot read a seed named `{}`", name)
                .help("save it as `.parquet`, `.csv`, `.json` or `.jsonl`");
      };
    } catch (CharacterCodingException _) {
      throw Obstacle.of(Code.SEED_FILE, "the seed `{}` is not UTF-8", file)
          .help("save it as UTF-8");
    } catch (IOException failure) {
      throw Obstacle.unreadable(Code.SEED_FILE, file, failure);
    }
  }

  private static long parquet(Path path) throws IOException, Obstacle {
    try (FileChannel file = FileChannel.open(path)) {
      return switch (ParquetFooter.read(file, file.size())) {
        case FileFacts.Parquet parquet -> parquet.rows();
        case FileFacts.NoFooter(String reason) -> throw malformed(path, "Parquet", reason);
      };
    }
  }

  private static long csv(Path file) throws IOException, Obstacle {
    try (BufferedReader text = open(file)) {
      // Like Data Designer's reader, this takes the separator from the header.
      text.mark(LONGEST_HEADER);
      char[] start = new char[LONGEST_HEADER];
      String header =
          new String(start, 0, Math.max(0, text.read(start))).lines().findFirst().orElse("");
      text.reset();
      char separator =
          Stream.of(',', ';', '\t', '|')
              .max(Comparator.comparingLong(each -> header.chars().filter(c -> c == each).count()))
              .orElseThrow();
      CSVParser parser =
          CSVFormat.DEFAULT
              .builder()
              .setDelimiter(separator)
              .setTrailingData(true)
              .get()
              .parse(text);
      long rows = -1;
      int columns = 0;
      for (CSVRecord row : parser) {
        columns = rows++ < 0 ? row.size() : columns;
        // With one column, what looks like a separator is part of the value.
        if (columns > 1 && row.size() != columns) {
          throw malformed(
              file,
              "CSV",
              "line "
                  + parser.getCurrentLineNumber()
                  + " has "
                  + Words.count(row.size(), "field")
                  + ", and the first has "
                  + columns);
        }
      }
      return Math.max(0, rows);
    } catch (UncheckedIOException failure) {
      if (failure.getCause() instanceof CSVException fault) {
        throw malformed(
            file,
            "CSV",
            String.valueOf(fault.getMessage())
                .replaceFirst(
                    "\\(startline (\\d+)\\) EOF.*", "the quote on line $1 is never closed"));
      }
      throw requireNonNull(failure.getCause());
    }
  }

  /** A list of rows, or one row after another. */
  private static long json(Path file) throws IOException, Obstacle {
    try (JsonParser parser =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build()
            .createParser(ObjectReadContext.empty(), open(file))) {
      long rows = 0;
      JsonToken token = parser.nextToken();
      for (token = token == JsonToken.START_ARRAY ? parser.nextToken() : token;
          token != null;
          token = parser.nextToken()) {
        rows += token == JsonToken.END_ARRAY ? 0 : 1;
        parser.skipChildren();
      }
      return rows;
    } catch (JacksonException fault) {
      if (fault.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw malformed(
          file,
          "JSON",
          "see line " + (fault.getLocation() == null ? 1 : fault.getLocation().getLineNr()));
    }
  }

  private static BufferedReader open(Path file) throws IOException {
    BufferedReader text =
        new BufferedReader(new InputStreamReader(Sources.openRegular(file), UTF_8.newDecoder()));
    try {
      text.mark(1);
      if (text.read() != BOM) {
        text.reset();
      }
      return text;
    } catch (IOException failure) {
      text.close();
      throw failure;
    }
  }

  private static Obstacle malformed(Path file, String format, String reason) {
    return Obstacle.of(Code.SEED_FILE, "the seed `{}` is not valid {}: {}", file, format, reason)
        .help("write it again, or mend it");
  }
}
