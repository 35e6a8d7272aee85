package dev.plumbline.servers.vllm;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads vLLM's versions, and the values of its options. */
final class VllmText {
  static final Pattern NUMBER =
      Pattern.compile("[-+]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?");

  private static final Pattern VERSION = Pattern.compile("v?([0-9]{1,3})\\.([0-9]{1,3})\\b.*");

  private VllmText() {}

  /** 21 for version 0.21.3, and 1002 for 1.2. */
  static Optional<Integer> minor(@Nullable String version) {
    Matcher parts = VERSION.matcher(requireNonNullElse(version, ""));
    return parts.matches()
        ? Optional.of(Integer.parseInt(parts.group(1)) * 1000 + Integer.parseInt(parts.group(2)))
        : Optional.empty();
  }

  /** A share of a GPU's memory, if the text is one. */
  static Optional<Double> share(String text) {
    return Optional.of(text)
        .filter(NUMBER.asMatchPredicate())
        .map(Double::parseDouble)
        .filter(share -> share > 0 && share <= 1);
  }

  static Optional<Node.Mapping> jsonObject(String text) {
    try {
      return text.stripLeading().startsWith("{")
              && JsonReader.read(Source.of("", text).bytes(), Limits.FILE)
                  instanceof Node.Mapping object
          ? Optional.of(object)
          : Optional.empty();
    } catch (Malformed _) {
      return Optional.empty();
    }
  }
}
