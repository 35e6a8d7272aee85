package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.plumbline.audit.RunView;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.ParquetFooter;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.FileFacts;
import dev.plumbline.wire.SeedFile;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Counts the rows of a table, which also detects a table that cannot be read to its end. */
final class SeedRows {
  private static final int BOM = 0xFEFF;
  private static final int BUFFER_BYTES = 1 << 16;

  /** Put after the file. Without it, the library misses a cut in a short last frame. */
  private static final byte[] EMPTY_ZSTD_FRAME = {0x5F, 0x2A, 0x4D, 0x18, 0, 0, 0, 0};

  private SeedRows() {}

  static SeedFile count(Path file) throws RunnerException {
    SeedName name =
        SeedName.of(file)
            .orElseThrow(() ->
                RunnerException.of(
                        Code.SEED_FILE,
                        "the ending of `{}` is not that of a seed file",
                        String.valueOf(file.getFileName()))
                    .help("save it as {}", SeedName.ENDINGS));
    try {
      return switch (name.ending()) {
        case "parquet" -> new SeedFile(file.toString(), "parquet", parquet(file), null);
        case "csv", "tsv", "json", "jsonl", "ndjson" -> text(file, name);
        default -> new SeedFile(file.toString(), "arrow", ArrowRows.count(file), null);
      };
    } catch (CharacterCodingException _) {
      throw RunnerException.of(Code.SEED_FILE, "the seed `{}` is not UTF-8", file)
          .help("save it as UTF-8");
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.SEED_FILE, file, failure);
    }
  }

  private static SeedFile text(Path file, SeedName name) throws IOException, RunnerException {
    try (InputStream stored = Reads.patiently(() -> Sources.openRegular(file))) {
      return name.compression().isEmpty() ? parse(file, name, stored) : unpack(file, name, stored);
    }
  }

  private static SeedFile unpack(Path file, SeedName name, InputStream stored)
      throws IOException, RunnerException {
    try (InputStream bytes =
        name.compression().equals("gz")
            ? GzipCompressorInputStream.builder()
                .setInputStream(new BufferedInputStream(stored, BUFFER_BYTES))
                .setDecompressConcatenated(true)
                .get()
            : new ZstdInputStreamNoFinalizer(
                new SequenceInputStream(stored, new ByteArrayInputStream(EMPTY_ZSTD_FRAME)))) {
      try {
        return parse(file, name, bytes);
      } catch (RunnerException | CharacterCodingException fault) {
        // A damaged archive gives wrong text first. Only its checksum, at the end, shows the cause.
        bytes.transferTo(OutputStream.nullOutputStream());
        throw fault;
      }
    } catch (IOException failure) {
      if (failure instanceof CharacterCodingException
          || RunView.isTemporary(Sources.reason(failure))) {
        throw failure;
      }
      throw RunnerException.of(
              Code.SEED_FILE,
              "the seed `{}` cannot be unpacked: it is cut short, damaged, or not a `.{}` file",
              file,
              name.compression())
          .help("download or compress it again");
    }
  }

  private static SeedFile parse(Path file, SeedName name, InputStream bytes)
      throws IOException, RunnerException {
    BufferedReader text = withoutMark(bytes);
    return switch (name.ending()) {
      case "csv" -> CsvSeed.read(file, text, "|\t;,");
      case "tsv" -> CsvSeed.read(file, text, "\t");
      default -> new SeedFile(file.toString(), "json", json(file, text), null);
    };
  }

  private static long parquet(Path path) throws IOException, RunnerException {
    try (FileChannel file = Reads.open(path)) {
      return switch (ParquetFooter.read(file, file.size())) {
        case FileFacts.Parquet parquet -> parquet.rows();
        case FileFacts.NoFooter(String reason) -> throw malformed(path, "Parquet", reason);
      };
    }
  }

  /** A list of rows, or one row after another. */
  private static long json(Path file, BufferedReader text) throws IOException, RunnerException {
    try (JsonParser parser =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .build()
            .createParser(ObjectReadContext.empty(), text)) {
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

  /** The text after the byte order mark, if there is one. */
  private static BufferedReader withoutMark(InputStream bytes) throws IOException {
    BufferedReader text = new BufferedReader(new InputStreamReader(bytes, UTF_8.newDecoder()));
    text.mark(1);
    if (text.read() != BOM) {
      text.reset();
    }
    return text;
  }

  static RunnerException malformed(Path file, String format, String reason) {
    return RunnerException.of(
            Code.SEED_FILE, "the seed `{}` is not valid {}: {}", file, format, reason)
        .help("write it again, or fix it");
  }
}
