package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.ParquetFooter;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.FileFacts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Locale;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Counts the rows of a table, which also detects a table that cannot be read to its end. */
final class SeedRows {
  private static final int BOM = 0xFEFF;

  private SeedRows() {}

  static SeedFile count(Path file) throws RunnerException {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    try {
      return switch (name.substring(name.lastIndexOf('.') + 1)) {
        case "parquet" -> new SeedFile(file.toString(), "parquet", parquet(file), null);
        case "csv" -> csv(file, "|\t;,");
        case "tsv" -> csv(file, "\t");
        case "json", "jsonl" -> new SeedFile(file.toString(), "json", json(file), null);
        default ->
            throw RunnerException.of(
                    Code.SEED_FILE, "the ending of `{}` is not that of a seed file", name)
                .help("save it as `.parquet`, `.csv`, `.tsv`, `.json` or `.jsonl`");
      };
    } catch (CharacterCodingException _) {
      throw RunnerException.of(Code.SEED_FILE, "the seed `{}` is not UTF-8", file)
          .help("save it as UTF-8");
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.SEED_FILE, file, failure);
    }
  }

  private static long parquet(Path path) throws IOException, RunnerException {
    try (FileChannel file = Reads.open(path)) {
      return switch (ParquetFooter.read(file, file.size())) {
        case FileFacts.Parquet parquet -> parquet.rows();
        case FileFacts.NoFooter(String reason) -> throw malformed(path, "Parquet", reason);
      };
    }
  }

  private static SeedFile csv(Path file, String separators) throws IOException, RunnerException {
    try (BufferedReader text = open(file)) {
      return CsvSeed.read(file, text, separators);
    }
  }

  /** A list of rows, or one row after another. */
  private static long json(Path file) throws IOException, RunnerException {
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
        new BufferedReader(
            new InputStreamReader(
                Reads.patiently(() -> Sources.openRegular(file)), UTF_8.newDecoder()));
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

  static RunnerException malformed(Path file, String format, String reason) {
    return RunnerException.of(
            Code.SEED_FILE, "the seed `{}` is not valid {}: {}", file, format, reason)
        .help("write it again, or fix it");
  }
}
