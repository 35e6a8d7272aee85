package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.plumbline.audit.RunView;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.wire.SeedFile;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * The only parser of CSV and JSON seeds. It is in Java so that {@code check} finds a bad file
 * without Python. The worker gets its rows from here too, through {@link SeedPipe}.
 */
final class SeedText {
  private static final int BOM = 0xFEFF;
  private static final int BUFFER_BYTES = 1 << 16;

  /** Put after the file. Without it, the library misses a cut in a short last frame. */
  private static final byte[] EMPTY_ZSTD_FRAME = {0x5F, 0x2A, 0x4D, 0x18, 0, 0, 0, 0};

  private SeedText() {}

  /** Receives a file's rows in order. */
  interface Listener {
    Listener NONE = new Listener() {};

    /** The names of a CSV file's columns, before its rows. */
    default void header(List<String> names) throws IOException {}

    default void csvRow(String[] cells) throws IOException {}

    /**
     * The parser is at the row's first token, and must be left at its last.
     *
     * @param item the row's number in a list of rows, from 1; or 0 if it is not in a list
     */
    default void jsonRow(JsonParser parser, long item) throws IOException {
      parser.skipChildren();
    }
  }

  /** What a whole file holds. {@code csv} is null for JSON. */
  record Contents(long rows, SeedFile.@Nullable Csv csv) {}

  /** {@code stored} has the bytes of {@code file}, whose name gives the format. */
  static Contents read(Path file, InputStream stored, Listener listener)
      throws IOException, RunnerException {
    SeedName name = SeedName.require(file);
    try {
      return name.compression().isEmpty()
          ? parse(file, name, stored, listener)
          : unpack(file, name, stored, listener);
    } catch (CharacterCodingException _) {
      throw RunnerException.of(Code.SEED_FILE, "the seed `{}` is not UTF-8", file)
          .help("save it as UTF-8");
    }
  }

  private static Contents unpack(Path file, SeedName name, InputStream stored, Listener listener)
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
        return parse(file, name, bytes, listener);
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

  private static Contents parse(Path file, SeedName name, InputStream bytes, Listener listener)
      throws IOException, RunnerException {
    BufferedReader text = withoutMark(bytes);
    return switch (name.ending()) {
      case "csv" -> CsvSeed.read(file, text, "|\t;,", listener);
      case "tsv" -> CsvSeed.read(file, text, "\t", listener);
      default -> new Contents(json(file, text, listener), null);
    };
  }

  /** A list of rows, or one row after another. */
  private static long json(Path file, BufferedReader text, Listener listener)
      throws IOException, RunnerException {
    try (JsonParser parser =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .streamReadConstraints(
                StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
            .build()
            .createParser(ObjectReadContext.empty(), text)) {
      long rows = 0;
      JsonToken token = parser.nextToken();
      boolean isInList = token == JsonToken.START_ARRAY;
      for (token = isInList ? parser.nextToken() : token;
          token != null;
          token = parser.nextToken()) {
        if (token == JsonToken.END_ARRAY) {
          isInList = false;
        } else {
          rows++;
          listener.jsonRow(parser, isInList ? rows : 0);
        }
      }
      return rows;
    } catch (JacksonException fault) {
      if (fault.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw SeedRows.malformed(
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
}
