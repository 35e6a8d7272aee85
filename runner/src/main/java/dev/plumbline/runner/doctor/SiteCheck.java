package dev.plumbline.runner.doctor;

import dev.plumbline.document.Canonical;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The result of one of {@code plumb doctor}'s checks.
 *
 * @param help for a failure, the profile line or the request to an administrator that fixes it
 */
public record SiteCheck(Subject subject, Verdict verdict, String message, String help) {
  /** What is checked, in the order in which a run depends on it. */
  public enum Subject {
    JOB,
    WORKSPACE,
    RUNTIME,
    PYTHON,
    CONTAINER,
    NETWORK,
    WATCHER
  }

  /** A check is skipped if it does not apply, or an earlier one has failed. */
  public enum Verdict {
    PASSED,
    FAILED,
    SKIPPED
  }

  public static final Shape<SiteCheck> SHAPE =
      Shapes.object(f ->
          new SiteCheck(
              f.key("check", Shapes.choice(Subject.values()), SiteCheck::subject).required(),
              f.key("verdict", Shapes.choice(Verdict.values()), SiteCheck::verdict).required(),
              f.key("message", Format.STRING, SiteCheck::message).required(),
              f.key("help", Format.STRING, SiteCheck::help).required()));

  public static SiteCheck passed(Subject subject, String message, Object... arguments) {
    return new SiteCheck(subject, Verdict.PASSED, Words.fill(message, arguments), "");
  }

  public static SiteCheck skipped(Subject subject, String reason) {
    return new SiteCheck(subject, Verdict.SKIPPED, reason, "");
  }

  public static SiteCheck failed(Subject subject, String message, String help) {
    return new SiteCheck(subject, Verdict.FAILED, message, help);
  }

  /** Where a trial job leaves this result. */
  public static Path file(ResolvedPlan plan, Subject subject) {
    return Path.of(plan.folder().root().text(), Words.of(subject) + ".json");
  }

  /** A plain write, since links and renames are among the things that are being checked. */
  public void write(ResolvedPlan plan) throws RunnerException {
    try {
      Files.write(file(plan, subject), Canonical.PRETTY.bytes(SHAPE.write(this)));
    } catch (IOException failure) {
      throw RunnerException.unwritable(file(plan, subject), failure);
    }
  }
}
