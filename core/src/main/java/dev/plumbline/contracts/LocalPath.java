package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A file that is read along with the run file, spelt without empty or {@code .} parts. */
public record LocalPath(String text) {
  private static final Format FORMAT =
      Format.TEXT
          .describedAs("a file's path", "file.json")
          .where(text -> !text.contains("://") && !parts(text).contains(".."))
          .advising(LocalPath::advise);
  public static final Shape<LocalPath> SHAPE = FORMAT.as(LocalPath::new, LocalPath::text);

  public LocalPath {
    FORMAT.require(text);
    text = normal(text);
  }

  /** For a file whose name ends in one of these, in any case. */
  public static Shape<LocalPath> shape(String example, String... suffixes) {
    List<String> endings = List.of(suffixes);
    return shape(
        "a path that ends in " + Words.or(Words.quoted(endings)),
        example,
        text -> endings.stream().anyMatch(text.toLowerCase(Locale.ROOT)::endsWith));
  }

  /** For a path that passes this test. */
  public static Shape<LocalPath> shape(String description, String example, Predicate<String> test) {
    return FORMAT
        .describedAs(description, example)
        .where(text -> test.test(normal(text)))
        .as(LocalPath::new, LocalPath::text);
  }

  public String lastPart() {
    return text.substring(text.lastIndexOf('/') + 1);
  }

  private static String normal(String text) {
    String joined = String.join("/", parts(text));
    return text.startsWith("/") ? "/" + joined : joined.isEmpty() ? "." : joined;
  }

  private static List<String> parts(String text) {
    return Stream.of(text.split("/", -1)).filter(p -> !p.isEmpty() && !p.equals(".")).toList();
  }

  private static Optional<String> advise(String text) {
    if (text.contains("://")) {
      return Optional.of("download the file and give its path: a URL is not fetched");
    }
    return parts(text).contains("..")
        ? Optional.of(
            "`..` is not allowed: keep the file beside the run file, or give its whole path")
        : Optional.empty();
  }

  @Override
  public String toString() {
    return text;
  }
}
