package dev.plumbline.checks.invariants;

import dev.plumbline.checks.secrets.NotSecret;
import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.SecretPlaces;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.SecretReference;
import dev.plumbline.text.Secrets;
import java.util.regex.Pattern;

/** Rules for every string and key, which the reader of a stored plan repeats. */
public final class TextChecks {
  /**
   * The only credentials that the plan reader may refuse, even if secret detection improves later.
   */
  private static final Pattern CREDENTIAL_OF_VERSION_1 =
      Pattern.compile("://[^/?#\\s:@]*+:[^/?#\\s]+@|(?<!\\w)(?:nvapi-|sk-|hf_|ghp_)[\\w-]{20,}+");

  private TextChecks() {}

  /** For a stored plan. Files that the user writes go through {@link SecretScan}. */
  public static void refuseCredentials(Place tree, NotSecret marks, Findings findings) {
    Walk.strings(
        tree,
        _ -> true,
        (text, place) -> {
          if (CREDENTIAL_OF_VERSION_1.matcher(text.text()).find()
              && Secrets.in(text.text(), Secrets.Context.PROSE).stream()
                  .anyMatch(secret ->
                      secret.evidence() == Secrets.Evidence.FORM
                          && !marks.covers(text.text(), secret))) {
            mark(
                    findings.report(
                        Code.CREDENTIAL,
                        place,
                        "this holds what looks like a password or an API token"),
                    text,
                    place)
                .help("remove it from the run file, and compile the plan again");
          }
        });
  }

  /** An inline builder is exempt: its prompts may contain shell or JavaScript code. */
  public static void refuseInterpolation(Place tree, Findings findings) {
    Place builder = tree.at("builder", "inline");
    Walk.strings(
        tree,
        place -> !place.isSame(builder) && !place.isSame(tree.at(NotSecret.KEY)),
        (text, place) -> {
          if (!text.text().contains("${") || !findings.isValid(place)) {
            return;
          }
          boolean takesReference = SecretPlaces.takesReference(place);
          String forSecret =
              takesReference
                  ? "; for a secret, write `${secret:NAME}`"
                  : place.pointer().contains("/environment/")
                      ? "; to take it from a variable, write `{type: secret, environment: NAME}`"
                      : "";
          if (!takesReference || SecretReference.replace(text.text(), _ -> "").contains("${")) {
            mark(
                    findings.report(Code.INTERPOLATION, place, "`${...}` is not expanded here"),
                    text,
                    place)
                .help(
                    "write the value itself, so that the plan does not depend on the environment"
                        + forSecret);
          }
        });
  }

  private static Findings.Finding mark(Findings.Finding finding, Node.Text text, Place place) {
    return text.equals(place.node()) ? finding : finding.atKey();
  }
}
