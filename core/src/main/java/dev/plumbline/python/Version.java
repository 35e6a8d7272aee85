package dev.plumbline.python;

import static java.util.Objects.requireNonNullElse;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A PEP 440 version. The local label is kept for equality alone, since no specifier orders by it.
 *
 * @param pre the phase (0 for a, 1 for b, 2 for rc) and its number, or empty
 */
record Version(
    BigInteger epoch,
    List<BigInteger> release,
    List<BigInteger> pre,
    @Nullable BigInteger post,
    @Nullable BigInteger dev,
    @Nullable String local) {

  private static final int LONGEST = 256;
  private static final BigInteger BEFORE_ALL_PHASES = BigInteger.valueOf(-1);
  private static final BigInteger AFTER_ALL_PHASES = BigInteger.valueOf(3);
  private static final Pattern SYNTAX =
      Pattern.compile(
          "v?(?:(?<epoch>\\d+)!)?(?<release>\\d+(?:\\.\\d+)*)"
              + "(?:[-_.]?(?<phase>alpha|a|beta|b|preview|pre|c|rc)[-_.]?(?<pre>\\d*))?"
              + "(?:-(?<implicitPost>\\d+)|[-_.]?(?:post|rev|r)[-_.]?(?<post>\\d*))?"
              + "(?:[-_.]?dev[-_.]?(?<dev>\\d*))?"
              + "(?:\\+(?<local>[a-z0-9]+(?:[-_.][a-z0-9]+)*))?",
          Pattern.CASE_INSENSITIVE);

  static Optional<Version> parse(String text) {
    Matcher match = SYNTAX.matcher(text.strip());
    if (text.length() > LONGEST || !match.matches()) {
      return Optional.empty();
    }
    String phase = match.group("phase");
    String post = match.group(match.group("post") != null ? "post" : "implicitPost");
    String dev = match.group("dev");
    String local = match.group("local");
    return Optional.of(
        new Version(
            number(requireNonNullElse(match.group("epoch"), "")),
            Stream.of(match.group("release").split("\\.", -1)).map(BigInteger::new).toList(),
            phase == null ? List.of() : List.of(rank(phase), number(match.group("pre"))),
            post == null ? null : number(post),
            dev == null ? null : number(dev),
            local == null ? null : normalLocal(local)));
  }

  boolean isPrerelease() {
    return !pre.isEmpty() || dev != null;
  }

  boolean isFinal() {
    return !isPrerelease() && post == null;
  }

  /** Whether epoch and release start with these, counting missing numbers as zero. */
  boolean startsWith(BigInteger otherEpoch, List<BigInteger> prefix) {
    return epoch.equals(otherEpoch)
        && IntStream.range(0, prefix.size()).allMatch(i -> part(release, i).equals(prefix.get(i)));
  }

  /** This version's first development release, which comes before all its pre-releases. */
  Version earliest() {
    return new Version(epoch, release, pre, post, BigInteger.ZERO, null);
  }

  Version withoutPost() {
    return new Version(epoch, release, pre, null, null, null);
  }

  int compareTo(Version other) {
    int order = epoch.compareTo(other.epoch);
    order = order != 0 ? order : compare(release, other.release);
    return order != 0 ? order : compare(suffix(), other.suffix());
  }

  /** Orders 1.0.dev1, 1.0a1.dev1, 1.0a1, 1.0, 1.0.post1.dev1, 1.0.post1. */
  private List<BigInteger> suffix() {
    BigInteger noPhase = post == null && dev != null ? BEFORE_ALL_PHASES : AFTER_ALL_PHASES;
    return List.of(
        pre.isEmpty() ? noPhase : pre.getFirst(),
        part(pre, 1),
        post == null ? BigInteger.ZERO : post.add(BigInteger.ONE),
        dev == null ? BigInteger.ONE : BigInteger.ZERO,
        requireNonNullElse(dev, BigInteger.ZERO));
  }

  private static int compare(List<BigInteger> left, List<BigInteger> right) {
    return IntStream.range(0, Math.max(left.size(), right.size()))
        .map(i -> part(left, i).compareTo(part(right, i)))
        .filter(order -> order != 0)
        .findFirst()
        .orElse(0);
  }

  private static BigInteger part(List<BigInteger> numbers, int index) {
    return index < numbers.size() ? numbers.get(index) : BigInteger.ZERO;
  }

  private static BigInteger number(String digits) {
    return new BigInteger("0" + digits);
  }

  private static BigInteger rank(String phase) {
    int letter = "ab".indexOf(Character.toLowerCase(phase.charAt(0)));
    return BigInteger.valueOf(letter < 0 ? 2 : letter);
  }

  private static String normalLocal(String label) {
    return Stream.of(label.toLowerCase(Locale.ROOT).split("[-_.]", -1))
        .map(part -> part.matches("\\d+") ? number(part).toString() : part)
        .collect(Collectors.joining("."));
  }
}
