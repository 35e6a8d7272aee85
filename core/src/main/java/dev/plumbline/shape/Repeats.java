package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import java.util.HashMap;
import java.util.Map;

/** Finds names that are used more than once. */
public final class Repeats {
  private final Map<String, Place> first = new HashMap<>();
  private final Code code;
  private final String what;
  private final String help;
  private final Findings findings;

  /** {@code what} is a noun, such as "the alias". */
  public Repeats(Code code, String what, String help, Findings findings) {
    this.code = code;
    this.what = what;
    this.help = help;
    this.findings = findings;
  }

  public void see(String name, Place place) {
    Place earlier = first.putIfAbsent(name, place);
    if (earlier != null) {
      findings
          .report(code, place, "{} `{}` is used twice", what, name)
          .beside(earlier, "it is first used here")
          .help("{}", help);
    }
  }
}
