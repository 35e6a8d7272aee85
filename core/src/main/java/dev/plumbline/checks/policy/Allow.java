package dev.plumbline.checks.policy;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Severity;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.stream.Stream;

/** The run file's {@code allow}: the codes of the errors that its author means. */
public final class Allow {
  private static final List<String> ALLOWABLE =
      Stream.of(Code.values()).filter(Code::canBeAllowed).map(Code::toString).toList();

  private Allow() {}

  /** Tells {@code findings} to drop the codes that the run file lists. */
  public static void apply(Place run, Findings findings) {
    for (Place item : run.at("allow").items()) {
      String name = item.spelling();
      Code code =
          Stream.of(Code.values())
              .filter(each -> each.toString().equals(name))
              .findFirst()
              .orElse(null);
      if (code == null) {
        findings
            .report(Code.ALLOW_CODE, item, "there is no code `{}`", name)
            .help(
                "{}",
                Spelling.didYouMean(name, ALLOWABLE)
                    .orElse("remove it; an error that can be allowed gives the line to write"));
      } else if (code.canBeAllowed()) {
        findings.allow(code);
      } else {
        findings
            .report(
                Code.ALLOW_CODE,
                item,
                code.severity() == Severity.WARNING
                    ? "`{}` is a warning, so it stops nothing and cannot be allowed"
                    : "`{}` cannot be allowed, since a run with that error cannot work",
                name)
            .help("remove it from `allow`; `plumb explain {}` says how to mend it", name);
      }
    }
  }
}
