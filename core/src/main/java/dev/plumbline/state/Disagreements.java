package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.shape.Findings;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects every rule that records break, each with record, field, found and expected value. */
public final class Disagreements {
  private final Findings findings;

  public Disagreements() {
    this(new Findings());
  }

  Disagreements(Findings findings) {
    this.findings = findings;
  }

  /** Selects the record on which the following errors are reported. */
  public About about(Recorded<?> record) {
    return new About(record);
  }

  /** A problem with a file or folder as a whole. */
  public void whole(Code code, String file, String message, Object... arguments) {
    String cause = Words.fill(message, arguments);
    findings.add(Diagnostic.about(file, code, cause, Remedy.of(code, cause)));
  }

  public void addAll(List<Diagnostic> diagnostics) {
    diagnostics.forEach(findings::add);
  }

  public List<Diagnostic> diagnostics() {
    return findings.diagnostics();
  }

  public <T> Result<T> result(Supplier<T> value) {
    return findings.result(value);
  }

  /**
   * Reports errors on the fields of one record. A field is a path of keys and list positions,
   * separated by {@code /}.
   */
  public final class About {
    private final Recorded<?> record;

    private About(Recorded<?> record) {
      this.record = record;
    }

    /** {@code authority} names the source of the expected value, such as "the plan". */
    public <T> void equal(
        Code code, String field, @Nullable T found, String authority, @Nullable T expected) {
      if (!Objects.equals(found, expected)) {
        report(
            code,
            field,
            "is {}, but {} has {}",
            orNullText(found),
            authority,
            orNullText(expected));
      }
    }

    /** Compares the path and the digest separately, so that the error points to the wrong field. */
    public void cites(
        Code code,
        String field,
        ArtifactReference found,
        String authority,
        ArtifactReference expected) {
      equal(code, field + "/path", found.path(), authority, expected.path());
      hashes(
          code, field + "/sha256", found.sha256(), expected.path().lastPart(), expected.sha256());
    }

    public void hashes(Code code, String field, Sha256 found, String file, Sha256 actual) {
      if (!found.equals(actual)) {
        report(code, field, "is {}, but `{}` has the digest {}", found, file, actual);
      }
    }

    /** {@code earlier} says what happened at {@code start}, such as "the attempt was created". */
    public void notBefore(
        Code code, String field, Timestamp found, String earlier, Timestamp start) {
      if (found.isBefore(start)) {
        report(code, field, "is {}, before {} at {}", found, earlier, start);
      }
    }

    /** {@code expected} completes "but it must be ...". */
    public void require(
        boolean condition,
        Code code,
        String field,
        @Nullable Object found,
        String expected,
        Object... arguments) {
      if (!condition) {
        report(
            code,
            field,
            "is {}, but it must be {}",
            orNullText(found),
            Words.fill(expected, arguments));
      }
    }

    public void sameSize(Code code, String list, long found, String authority, long expected) {
      if (found != expected) {
        report(
            code, list, "has {}, but {} has {}", Words.count(found, "item"), authority, expected);
      }
    }

    /** For a field that is set in some states of its record, and null in the others. */
    void setExactlyWhen(
        boolean wanted, Code code, String field, @Nullable Object value, Enum<?> state) {
      require(
          (value != null) == wanted,
          code,
          field,
          value,
          "{} when it is {}",
          wanted ? "set" : "null",
          state);
    }

    /** The predicate continues "the attempt's `state` ...". */
    public void report(Code code, String field, String predicate, Object... arguments) {
      String message =
          "the " + record.kind() + "'s `" + field + "` " + Words.fill(predicate, arguments);
      findings.add(record.at(field), code, message, Remedy.of(code));
    }

    private static Object orNullText(@Nullable Object value) {
      return value == null ? "null" : value;
    }
  }
}
