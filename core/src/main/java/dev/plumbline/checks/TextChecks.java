package dev.plumbline.checks;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.Secrets;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Rules for every string and key, whatever field it is in. They run before anything is bound. */
public final class TextChecks {
  private TextChecks() {}

  public static void refuseCredentials(Place tree, Findings findings) {
    eachString(
        tree,
        _ -> true,
        (text, place) -> {
          if (Secrets.hasCredential(text.text())) {
            mark(
                    findings.report(
                        Code.CREDENTIAL,
                        place,
                        "this holds what looks like a password or an API token"),
                    text,
                    place)
                .help(
                    "remove it, since plans are stored and shared; {}",
                    SecretChecks.USE_A_REFERENCE);
          }
        });
  }

  /** An inline builder is exempt: its prompts may well hold shell or JavaScript. */
  public static void refuseInterpolation(Place tree, Findings findings) {
    Place builder = tree.at("builder", "inline");
    eachString(
        tree,
        place -> !place.isSame(builder),
        (text, place) -> {
          if (text.text().contains("${")) {
            mark(
                    findings.report(Code.INTERPOLATION, place, "`${...}` is not expanded here"),
                    text,
                    place)
                .help(
                    "write the value itself, so that the plan does not depend on the environment");
          }
        });
  }

  private static Findings.Finding mark(Findings.Finding finding, Node.Text text, Place place) {
    return text.equals(place.node()) ? finding : finding.atKey();
  }

  private static void eachString(
      Place tree, Predicate<Place> enter, BiConsumer<Node.Text, Place> visitor) {
    Walk.pruning(
        requireNonNullElse(tree.node(), Node.Null.VALUE),
        tree,
        (node, place) -> {
          if (node instanceof Node.Text text) {
            visitor.accept(text, place);
          }
          if (!enter.test(place)) {
            return false;
          }
          if (node instanceof Node.Mapping mapping) {
            for (Node.Entry entry : mapping.entries()) {
              if (entry.key() instanceof Node.Text key) {
                visitor.accept(key, place.at(entry.name()));
              }
            }
          }
          return true;
        });
  }
}
