package dev.plumbline.cli.render;

import dev.plumbline.document.Node;
import dev.plumbline.runner.doctor.Doctor;
import dev.plumbline.runner.doctor.SiteCheck;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;

/** The checks of a site, one to a line. The diagnostics say why a check has failed. */
public final class DoctorSummary {
  private DoctorSummary() {}

  public static String text(Doctor.Report report) {
    List<List<String>> rows = new ArrayList<>();
    for (SiteCheck check : report.checks()) {
      rows.add(
          List.of(
              Words.of(check.subject()),
              Words.of(check.verdict())
                  + (check.verdict() == SiteCheck.Verdict.FAILED ? "" : ": " + check.message())));
    }
    report.logs().ifPresent(logs -> rows.add(List.of("logs", logs.toString())));
    return Columns.table(rows);
  }

  public static Node json(Doctor.Report report) {
    return Node.Mapping.EMPTY
        .with("holds", Node.of(report.logs().isEmpty()))
        .with("checks", Node.of(report.checks(), SiteCheck.SHAPE::write))
        .with("logs", report.logs().map(logs -> Node.of(logs.toString())).orElse(Node.Null.VALUE));
  }
}
