package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.RunnerException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/**
 * Parses CSV and JSON seeds for the worker's {@code seeds/text.py}, which starts it as {@code plumb
 * --inside seed-rows}.
 *
 * <p>The input is a tar stream, since the files may be on the Hub. Each entry has the extra header
 * {@code seed}, with the file's path, and {@code sha256} if the file is pinned. Each line of the
 * output is one of these:
 *
 * <ul>
 *   <li>{@code {"columns": [NAME...], "rows": [[CELL...]...]}} for some rows of a CSV file. An
 *       empty cell is null.
 *   <li>{@code {"place": TEXT, "row": VALUE}} for a row of a JSON file.
 *   <li>{@code {"error": TEXT}}, as the last line, if a file is refused.
 * </ul>
 */
public final class SeedPipe implements SeedText.Listener {
  public static final String ROLE = "seed-rows";

  private static final int BUFFER_BYTES = 1 << 16;
  private static final int BATCH_CHARACTERS = 1 << 20;

  /** What a cell costs in memory besides its text, counted as characters. */
  private static final int CELL_OVERHEAD = 16;

  /** Half of a surrogate pair must reach the worker, which refuses it by its column. */
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8).build();

  private final OutputStream output;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final List<String[]> batch = new ArrayList<>();
  private long batchCharacters;
  private List<String> columns = List.of();
  private String path = "";

  private SeedPipe(OutputStream output) {
    this.output = output;
  }

  /** Returns false if the worker has stopped reading or writing. */
  public static boolean serve() {
    try (OutputStream output =
        new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), BUFFER_BYTES)) {
      new SeedPipe(output).copy(new BufferedInputStream(System.in, BUFFER_BYTES));
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private void copy(InputStream input) throws IOException {
    TarArchiveInputStream files = new TarArchiveInputStream(input, UTF_8.name());
    try {
      for (TarArchiveEntry file; (file = files.getNextEntry()) != null; ) {
        path = file.getExtraPaxHeader("seed");
        columns = List.of();
        copyFile(files, file.getExtraPaxHeader("sha256"));
      }
    } catch (RunnerException refusal) {
      send(json -> json.writeStringProperty("error", refusal.reason()));
    }
  }

  private void copyFile(InputStream stored, @Nullable String pin)
      throws IOException, RunnerException {
    DigestInputStream bytes =
        new DigestInputStream(stored, Sha256.newDigest()) {
          @Override
          public void close() {
            // The next file follows in the same stream.
          }
        };
    if (SeedText.read(Path.of(path), bytes, this).csv() != null) {
      sendBatch();
    }
    bytes.transferTo(OutputStream.nullOutputStream());
    if (pin != null && !pin.equals(Sha256.of(bytes.getMessageDigest()).hex())) {
      throw RunnerException.of(Code.INPUT_CHANGED, "`{}` has changed since it was locked", path)
          .help("restore it");
    }
  }

  @Override
  public void header(List<String> names) {
    columns = names;
  }

  @Override
  public void csvRow(String[] cells) throws IOException {
    batch.add(cells);
    for (String cell : cells) {
      batchCharacters += cell.length() + CELL_OVERHEAD;
    }
    if (batchCharacters >= BATCH_CHARACTERS) {
      sendBatch();
    }
  }

  private void sendBatch() throws IOException {
    send(json -> {
      json.writeArrayPropertyStart("columns");
      columns.forEach(json::writeString);
      json.writeEndArray().writeArrayPropertyStart("rows");
      for (String[] cells : batch) {
        json.writeStartArray();
        for (String cell : cells) {
          json.writeString(cell.isEmpty() ? null : cell);
        }
        json.writeEndArray();
      }
      json.writeEndArray();
    });
    batch.clear();
    batchCharacters = 0;
  }

  @Override
  public void jsonRow(JsonParser parser, long item) throws IOException {
    String place = item > 0 ? "item " + item : "line " + parser.currentTokenLocation().getLineNr();
    send(json -> {
      json.writeStringProperty("place", place + " of `" + path + "`").writeName("row");
      for (int depth = copyToken(parser, json); depth > 0; depth += copyToken(parser, json)) {
        parser.nextToken();
      }
    });
  }

  /** Returns the change in depth. A number keeps its digits, so that the worker can judge them. */
  private static int copyToken(JsonParser parser, JsonGenerator json) {
    JsonToken token = parser.currentToken();
    if (token.isNumeric()) {
      json.writeNumber(
          parser.isNaN() ? String.valueOf(parser.getDoubleValue()) : parser.getString());
    } else {
      json.copyCurrentEvent(parser);
    }
    return token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
  }

  /** A line is sent only when it is whole, since a row may turn out to be invalid. */
  private void send(Consumer<JsonGenerator> properties) throws IOException {
    line.reset();
    try (JsonGenerator json = JSON.createGenerator(ObjectWriteContext.empty(), line)) {
      properties.accept(json.writeStartObject());
      json.writeEndObject();
    }
    line.write('\n');
    line.writeTo(output);
  }
}
