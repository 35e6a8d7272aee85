package dev.plumbline.runner.project.inputs;

import static java.util.Objects.requireNonNull;

import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import dev.plumbline.wire.SeedFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Finds the separator and the header of a CSV or TSV seed, and reads its rows. */
final class CsvSeed {
  private static final int SAMPLE_CHARACTERS = 1 << 20;
  private static final int SAMPLE_ROWS = 50;
  private static final int MOST_TITLE_ROWS = 10;

  /**
   * With one column, what looks like a separator is part of the value. This character does not
   * occur in text.
   */
  private static final char NO_SEPARATOR = '\u001f';

  private CsvSeed() {}

  /**
   * One way to read the start of a file. It is regular if all its rows are as wide as its header.
   */
  private record Reading(char separator, int titleRows, int width, boolean isRegular) {
    static final Comparator<Reading> BEST_LAST =
        Comparator.comparing(Reading::isRegular)
            .thenComparingInt(each -> -each.titleRows)
            .thenComparingInt(Reading::width);
  }

  static SeedText.Contents read(
      Path file, BufferedReader text, String separators, SeedText.Listener listener)
      throws IOException, RunnerException {
    text.mark(SAMPLE_CHARACTERS);
    char[] start = new char[SAMPLE_CHARACTERS];
    int length = 0;
    // One read may give only a few kilobytes of a compressed file.
    for (int read; (read = text.read(start, length, start.length - length)) > 0; ) {
      length += read;
    }
    String sample = new String(start, 0, length);
    text.reset();
    Reading reading =
        separators
            .chars()
            .mapToObj(separator -> reading(sample, (char) separator))
            .flatMap(Optional::stream)
            .max(Reading.BEST_LAST)
            .orElse(new Reading(NO_SEPARATOR, 0, 1, true));

    CSVParser parser = format(reading.separator).parse(text);
    SeedFile.Csv layout = new SeedFile.Csv(0, false, List.of());
    long rows = -1L - reading.titleRows;
    try {
      for (CSVRecord row : parser) {
        if (isBlank(row) || ++rows < 0) {
          continue;
        }
        if (rows == 0) {
          layout =
              new SeedFile.Csv(parser.getCurrentLineNumber(), reading.titleRows > 0, names(row));
          listener.header(layout.columns());
        } else if (row.size() == reading.width) {
          listener.csvRow(row.values());
        } else {
          throw SeedRows.malformed(
              file,
              "CSV",
              "line "
                  + parser.getCurrentLineNumber()
                  + " has "
                  + Words.count(row.size(), "field")
                  + ", and the first has "
                  + reading.width);
        }
      }
    } catch (UncheckedIOException failure) {
      if (failure.getCause() instanceof CSVException fault) {
        throw SeedRows.malformed(
            file,
            "CSV",
            String.valueOf(fault.getMessage())
                .replaceFirst(
                    "\\(startline (\\d+)\\) EOF.*", "the quote on line $1 is never closed")
                .replaceFirst(
                    "Invalid character between.* line: ([\\d,]+),.*",
                    "on line $1, text follows a closing quote; put the whole value in quotes, and double those inside it"));
      }
      throw requireNonNull(failure.getCause());
    }
    return new SeedText.Contents(Math.max(0, rows), layout);
  }

  /** Empty if this separator gives no header of several columns. */
  private static Optional<Reading> reading(String sample, char separator) {
    List<CSVRecord> rows = new ArrayList<>();
    try {
      format(separator).parse(new StringReader(sample)).stream()
          .filter(row -> !isBlank(row))
          .limit(SAMPLE_ROWS)
          .forEach(rows::add);
    } catch (IOException | UncheckedIOException _) {
      // The rows before the error are enough to decide. The sample may also just end inside a
      // quote.
    }
    if (sample.length() == SAMPLE_CHARACTERS && rows.size() > 1) {
      rows.removeLast();
    }
    // A title row has text only in its first cell, even if a spreadsheet padded the line with empty
    // cells.
    int titles =
        (int)
            rows.stream().takeWhile(row -> row.stream().skip(1).allMatch(String::isBlank)).count();
    if (titles == rows.size()) {
      boolean hasEmptyColumns = titles > 0 && rows.stream().allMatch(row -> row.size() > 1);
      return Optional.of(separator)
          .filter(_ -> hasEmptyColumns)
          .map(_ -> new Reading(separator, 0, rows.getFirst().size(), true));
    }
    CSVRecord header = rows.get(titles);
    boolean isRegular = rows.stream().skip(titles).allMatch(row -> row.size() == header.size());
    boolean isProse = header.get(1).startsWith(" ");
    boolean isTable =
        titles == 0
            || (isRegular && !isProse && titles <= MOST_TITLE_ROWS && titles + 1 < rows.size());
    return isTable
        ? Optional.of(new Reading(separator, titles, header.size(), isRegular))
        : Optional.empty();
  }

  /**
   * A column with an empty or duplicate name gets the name that DuckDB gives it in Data Designer.
   */
  private static List<String> names(CSVRecord header) {
    Set<String> names = new LinkedHashSet<>();
    for (String written : header) {
      String name = written.isBlank() ? "column" + names.size() : written.strip();
      String distinct = name;
      for (int copy = 1; !names.add(distinct); copy++) {
        distinct = name + "_" + copy;
      }
    }
    return List.copyOf(names);
  }

  private static boolean isBlank(CSVRecord row) {
    return row.stream()
        .allMatch(cell -> cell.chars().allMatch(each -> each == ' ' || each == '\t'));
  }

  private static CSVFormat format(char separator) {
    return CSVFormat.DEFAULT.builder().setDelimiter(separator).get();
  }
}
