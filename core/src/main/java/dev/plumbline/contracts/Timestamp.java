package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;

/** An instant in whole microseconds, spelt in UTC as Python spells it. */
public record Timestamp(Instant instant) {
  private static final Format FORMAT =
      Format.of(
              "a UTC time, with six digits after the point unless all would be zero",
              "2026-01-31T09:00:00.250000Z")
          .matching("(?!0000)\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.(?!0{6})\\d{6})?Z")
          .where(text -> parse(text).isPresent());
  public static final Shape<Timestamp> SHAPE = FORMAT.as(Timestamp::of, Timestamp::toString);

  /** Drops nanoseconds, which state records cannot store. */
  public Timestamp {
    instant = Instant.ofEpochSecond(instant.getEpochSecond(), instant.getNano() / 1000 * 1000L);
  }

  private static Timestamp of(String text) {
    return new Timestamp(parse(text).orElseThrow());
  }

  public Timestamp plusSeconds(long seconds) {
    return new Timestamp(instant.plusSeconds(seconds));
  }

  public double secondsSince(Timestamp earlier) {
    return (instant.toEpochMilli() - earlier.instant.toEpochMilli()) / 1000.0;
  }

  /** Machines' clocks differ, and no record may be older than one that it follows. */
  public Timestamp notBefore(Timestamp earliest) {
    return isBefore(earliest) ? earliest : this;
  }

  /** Equal times are in order either way. */
  public boolean isBefore(Timestamp other) {
    return instant.isBefore(other.instant);
  }

  /**
   * Parses by position, for text that matches the pattern. A formatter would take most of an
   * audit's time.
   */
  private static Optional<Instant> parse(String text) {
    try {
      int micros = text.charAt(19) == '.' ? number(text, 20, 26) : 0;
      LocalDateTime time =
          LocalDateTime.of(
              number(text, 0, 4),
              number(text, 5, 7),
              number(text, 8, 10),
              number(text, 11, 13),
              number(text, 14, 16),
              number(text, 17, 19),
              micros * 1000);
      return Optional.of(time.toInstant(ZoneOffset.UTC));
    } catch (DateTimeException _) {
      return Optional.empty();
    }
  }

  private static int number(String text, int start, int end) {
    return Integer.parseInt(text, start, end, 10);
  }

  @Override
  public String toString() {
    LocalDateTime time = LocalDateTime.ofEpochSecond(instant.getEpochSecond(), 0, ZoneOffset.UTC);
    String seconds = time.getSecond() == 0 ? ":00" : ""; // Which `LocalDateTime` leaves out.
    String fraction =
        instant.getNano() == 0 ? "" : new Numbered(".", 6).of(instant.getNano() / 1000);
    return time + seconds + fraction + "Z";
  }
}
