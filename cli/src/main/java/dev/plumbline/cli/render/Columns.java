package dev.plumbline.cli.render;

import dev.plumbline.text.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Aligns text in columns on a terminal. */
public final class Columns {
  private Columns() {}

  /** The text's width in terminal cells: 0 for a combining mark, 2 for CJK and emoji. */
  static int width(String text) {
    return text.codePoints().map(Columns::width).sum();
  }

  private static int width(int point) {
    if (point < 0x300) {
      return 1;
    }
    if (Character.getType(point) == Character.NON_SPACING_MARK) {
      return 0;
    }
    boolean wide =
        (point >= 0x1100 && point <= 0x115F)
            || (point >= 0x2E80 && point <= 0xA4CF)
            || (point >= 0xAC00 && point <= 0xD7A3)
            || (point >= 0xFF00 && point <= 0xFF60)
            || Character.isIdeographic(point)
            || Character.isEmojiPresentation(point);
    return wide ? 2 : 1;
  }

  static String pad(String text, int width) {
    return text + " ".repeat(Math.max(0, width - width(text)));
  }

  /** Renders one line for each row. All rows must have the same number of cells. */
  static String table(List<List<String>> rows) {
    int[] widths = new int[rows.getFirst().size()];
    Arrays.setAll(
        widths,
        column -> 2 + rows.stream().mapToInt(row -> width(row.get(column))).max().orElse(0));
    return rows.stream()
        .map(row ->
            IntStream.range(0, widths.length)
                    .mapToObj(column -> pad(Words.printable(row.get(column)), widths[column]))
                    .collect(Collectors.joining())
                    .stripTrailing()
                + "\n")
        .collect(Collectors.joining());
  }

  /** "10,003". */
  public static String grouped(Number number) {
    StringBuilder digits = new StringBuilder(number.toString());
    for (int at = digits.length() - 3; at > 0; at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  /** Rounds to an integer from 100 up, and to three significant digits below 100. */
  public static String rounded(double number) {
    return number >= 100
        ? grouped(Math.round(number))
        : BigDecimal.valueOf(number).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  /** "1 shard", "1,000 shards". */
  public static String count(long number, String noun) {
    return grouped(number) + " " + noun + (number == 1 ? "" : "s");
  }
}
