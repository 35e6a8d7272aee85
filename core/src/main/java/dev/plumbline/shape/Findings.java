package dev.plumbline.shape;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Severity;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import dev.plumbline.text.Secrets;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the diagnostics of one pass, and drops those that only follow from an earlier error.
 *
 * <p>A value that cannot be read is replaced by a placeholder, so that the checks can continue and
 * find the other mistakes. Its place is then <em>marked invalid</em>, as is the place of every
 * error. A finding names the places that it depends on, and is dropped if one of them is marked
 * invalid. The checks can therefore be written as if every value were valid.
 */
public final class Findings {
  private static final int MAX_PER_SEVERITY = 200;

  /** A shorter secret would match parts of ordinary words, so it is hidden only at its place. */
  private static final int MIN_CONCEALED_LENGTH = 6;

  private final List<Finding> kept = new ArrayList<>();
  private final List<Invalid> invalidPlaces = new ArrayList<>();
  private final List<Diagnostic> finished = new ArrayList<>();
  private final Excerpts excerpts = new Excerpts();

  private final Set<Code> allowed = new LinkedHashSet<>();
  private final Map<Severity, Integer> counts = new EnumMap<>(Severity.class);
  private boolean isTolerant;

  /**
   * A place that is marked invalid. The rule that marked it may still report more problems there.
   */
  private record Invalid(Place place, @Nullable Code raisedBy) {}

  /** Starts a finding; {@link Finding#help} records it. See {@link Words#fill} for the message. */
  @CheckReturnValue
  public Finding report(Code code, Place place, String message, Object... arguments) {
    return new Finding(code, place, message, arguments);
  }

  /** Records a problem that has no place in a parsed file. */
  public void add(Diagnostic diagnostic) {
    finished.add(diagnostic);
  }

  /**
   * Records a problem that depends on no other place and marks no place invalid. It does not count
   * towards the limit on findings.
   */
  public void add(Place place, Code code, String message, String help) {
    add(new Diagnostic(code, message, locate(place), help, List.of()));
  }

  /** Drops the findings of this code, also those that are already recorded. */
  public void allow(Code code) {
    allowed.add(code);
  }

  /** Makes every error that could be allowed a warning, also those that are already recorded. */
  public void tolerate() {
    isTolerant = true;
  }

  public Location locate(Place place) {
    return excerpts.locate(place.source(), place.span(), place.pointer());
  }

  /** Records a problem at a byte offset that has no JSON Pointer. */
  public void add(Source source, int offset, Code code, String message, String help) {
    Location location = excerpts.locate(source, new Span(offset, offset), "");
    add(new Diagnostic(code, message, location, help, List.of()));
  }

  /** Marks a place whose value is a placeholder because of an error that is reported elsewhere. */
  public void markInvalid(Place place) {
    if (!isFull()) {
      invalidPlaces.add(new Invalid(place, null));
    }
  }

  /** Keeps a secret out of every excerpt, including those of other findings on its line. */
  public void conceal(Place secret) {
    Node node = isFull() ? null : secret.node();
    if (node != null) {
      excerpts.conceal(secret.source(), node.span());
    }
  }

  /** Keeps a secret's text out of every message and excerpt, wherever it appears. */
  public void conceal(String secret) {
    if (secret.length() >= MIN_CONCEALED_LENGTH && !isFull()) {
      excerpts.conceal(secret);
    }
  }

  /** Whether nothing at, above or below this place is marked invalid. */
  public boolean isValid(Place place) {
    return !isFull() && invalidPlaces.stream().noneMatch(invalid -> place.overlaps(invalid.place));
  }

  public boolean hasErrors() {
    return count(Severity.ERROR) > 0
        || finished.stream().anyMatch(each -> refuses(each.code()))
        || kept.stream().anyMatch(each -> refuses(each.code));
  }

  private boolean refuses(Code code) {
    return code.severity() == Severity.ERROR
        || (code.severity() == Severity.ALLOWABLE && !isTolerant && !allowed.contains(code));
  }

  private int count(Severity severity) {
    return counts.getOrDefault(severity, 0);
  }

  /** Whether further errors would be dropped, so that looking for them can stop. */
  public boolean isFull() {
    return count(Severity.ERROR) > MAX_PER_SEVERITY;
  }

  public <T> Result<T> result(Supplier<T> value) {
    return Result.unlessErrors(diagnostics(), value);
  }

  public <T> Result<T> refusal() {
    return Result.refused(diagnostics());
  }

  public List<Diagnostic> diagnostics() {
    List<Diagnostic> all = new ArrayList<>(finished);
    // A warning about how a secret is written would reveal the secret.
    kept.stream()
        .filter(finding ->
            refuses(finding.code)
                || !excerpts.isConcealed(finding.place.source(), finding.place.span()))
        .forEach(finding -> all.add(finding.toDiagnostic()));
    all.removeIf(each -> allowed.contains(each.code()));
    all.replaceAll(this::withAllowLine);
    if (isTolerant) {
      all.replaceAll(Diagnostic::tolerated);
    }
    all.sort(Diagnostic.READING_ORDER);
    if (isFull()) {
      all.add(
          Diagnostic.about(
              all.getLast().location().file(),
              Code.LIMIT,
              "there are more than " + MAX_PER_SEVERITY + " errors",
              "fix these, then check again"));
    }
    return all;
  }

  private Diagnostic withAllowLine(Diagnostic found) {
    if (found.severity() != Severity.ALLOWABLE) {
      return found;
    }
    String codes =
        Stream.concat(allowed.stream(), Stream.of(found.code()))
            .filter(code -> code.severity() != Severity.ERROR)
            .map(Code::toString)
            .collect(Collectors.joining(", "));
    String help =
        found.help()
            + (found.help().endsWith("?") ? " If" : "; if")
            + " it is meant, write `allow: ["
            + codes
            + "]` in the run file";
    return new Diagnostic(found.code(), found.message(), found.location(), help, found.related());
  }

  private String concealed(String text) {
    return excerpts.withoutSecrets(text, _ -> "***");
  }

  private void record(Finding finding) {
    Severity severity = finding.code.severity();
    boolean isError = severity == Severity.ERROR;
    if (isFull()
        || allowed.contains(finding.code)
        || (!isError && count(severity) >= MAX_PER_SEVERITY)
        || finding.isFollowOn()) {
      return;
    }
    counts.merge(severity, 1, Integer::sum);
    // What can be allowed is a valid value, so it hides no other finding.
    if (isError) {
      invalidPlaces.add(new Invalid(finding.place, finding.code));
    }
    if (!isFull()) {
      kept.add(finding);
    }
  }

  private record Note(Place place, String message, List<Object> arguments) {}

  /** A diagnostic that is still being built. */
  public final class Finding {
    private final Code code;
    private final Place place;
    private final Note cause;
    private final List<Note> notes = new ArrayList<>();
    private final List<Place> dependencies = new ArrayList<>();
    private Note help;
    private boolean marksKey;
    private String word = "";
    private @Nullable Span repetition;

    private Finding(Code code, Place place, String message, Object[] arguments) {
      this.code = code;
      this.place = place;
      this.cause = new Note(place, message, List.of(arguments));
      this.help = cause;
    }

    /** Marks the key instead of its value. */
    @CheckReturnValue
    public Finding atKey() {
      marksKey = true;
      return this;
    }

    /**
     * In a long text, marks only this word: its first use in a template's braces, or else anywhere.
     */
    @CheckReturnValue
    public Finding atWord(String text) {
      word = text;
      return this;
    }

    /**
     * Marks a key's second occurrence, which has no JSON Pointer, and shows the first beside it.
     */
    @CheckReturnValue
    Finding repeatedAt(Span span) {
      repetition = span;
      return this;
    }

    /** Makes the finding depend on another place, and shows that place if it is in the file. */
    @CheckReturnValue
    public Finding beside(Place other, String message, Object... arguments) {
      return showing(other, message, arguments).given(other);
    }

    /** Shows another place. The finding is kept even if that place is marked invalid. */
    @CheckReturnValue
    public Finding showing(Place other, String message, Object... arguments) {
      notes.add(new Note(other, message, List.of(arguments)));
      return this;
    }

    /** Makes the finding depend on other places and everything below them, without showing them. */
    @CheckReturnValue
    public Finding given(Place... others) {
      return given(List.of(others));
    }

    @CheckReturnValue
    public Finding given(List<Place> others) {
      dependencies.addAll(others);
      return this;
    }

    /** Says how to fix it, and records the finding. */
    public void help(String fix, Object... arguments) {
      help = new Note(place, fix, List.of(arguments));
      record(this);
    }

    private boolean isFollowOn() {
      for (Invalid invalid : invalidPlaces) {
        boolean isOwn = invalid.raisedBy == code;
        if (place.isWithin(invalid.place)
            ? !(isOwn && place.isSame(invalid.place))
            : !isOwn && dependsOn(invalid.place)) {
          return true;
        }
      }
      return false;
    }

    private boolean dependsOn(Place invalid) {
      return dependencies.stream().anyMatch(invalid::overlaps);
    }

    private Diagnostic toDiagnostic() {
      if (repetition != null) {
        var first =
            new Diagnostic.Related(locate(place, place.keySpan()), "it is first given here");
        return new Diagnostic(
            code, render(cause), locate(place, repetition), render(help), List.of(first));
      }
      List<Diagnostic.Related> related =
          notes.stream()
              .filter(note -> note.place.isWritten())
              .map(note ->
                  new Diagnostic.Related(locate(note.place, note.place.span()), render(note)))
              .toList();
      Location location = locate(place, marksKey ? place.keySpan() : wordIn(place.span()));
      return new Diagnostic(code, render(cause), location, render(help), related);
    }

    private Span wordIn(Span value) {
      if (word.isEmpty()) {
        return value;
      }
      // One character for each byte, so that positions in the text are positions in the file.
      String text =
          new String(
              place.source().bytes(), value.start(), value.end() - value.start(), ISO_8859_1);
      String spelt = new String(word.getBytes(UTF_8), ISO_8859_1);
      Matcher inBraces =
          Pattern.compile(
                  "(?s)\\{[{%](?:(?![}%]}).){0,200}?(?<!\\w)(" + Pattern.quote(spelt) + ")(?!\\w)")
              .matcher(text);
      int start = inBraces.find() ? inBraces.start(1) : text.indexOf(spelt);
      return start < 0
          ? value
          : new Span(value.start() + start, value.start() + start + spelt.length());
    }

    private Location locate(Place at, Span span) {
      return excerpts.locate(at.source(), span, concealed(Secrets.masked(at.pointer())));
    }

    private String render(Note note) {
      // Hide secrets first: fill() cuts long arguments, and a cut secret would not match.
      return Words.fill(
          note.message,
          note.arguments.stream()
              .map(each -> each instanceof Enum ? each : concealed(each.toString()))
              .toArray());
    }
  }
}
