package dev.plumbline.shape;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.Encoding;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;
import dev.plumbline.parse.YamlReader;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses a file and reports the problems that do not depend on what kind of file it is. */
public final class Loader {
  private Loader() {}

  /** A file that the user may have edited: YAML or JSON by its name, in any Unicode encoding. */
  public static Place authored(Source file, Findings findings) {
    String name = file.name().toLowerCase(Locale.ROOT);
    if (name.endsWith(".yaml") || name.endsWith(".yml")) {
      return load(file, Limits.FILE, true, bytes -> YamlReader.read(bytes, Limits.FILE), findings);
    }
    if (name.endsWith(".json")) {
      return json(file, findings);
    }
    findings.add(
        Diagnostic.about(
            file.name(),
            Code.FILE_TYPE,
            "the name does not say whether this is YAML or JSON",
            "end it in `.yaml`, `.yml` or `.json`"));
    return unread(file.name(), findings);
  }

  /** The same for a file that is JSON under any name. */
  public static Place json(Source file, Findings findings) {
    return load(file, Limits.FILE, true, bytes -> JsonReader.read(bytes, Limits.FILE), findings);
  }

  /** A file whose exact bytes are its identity. See {@link JsonReader#read} for the long list. */
  public static Place stored(
      Source file, Limits limits, @Nullable String longList, Findings findings) {
    return load(file, limits, false, bytes -> JsonReader.read(bytes, limits, longList), findings);
  }

  /**
   * A placeholder for a file whose failure is already reported. It is empty, and marked invalid.
   */
  public static Place unread(String file, Findings findings) {
    Place root = Place.root(Source.of(file, ""), Node.Mapping.EMPTY);
    findings.markInvalid(root);
    return root;
  }

  private interface Parser {
    Node parse(byte[] bytes) throws Malformed;
  }

  private static Place load(
      Source file, Limits limits, boolean authored, Parser parser, Findings findings) {
    if (file.bytes().length > limits.bytes()) {
      findings.add(tooLarge(file.name(), limits));
      return unread(file.name(), findings);
    }
    Source source = file;
    try {
      source = authored ? Encoding.toUtf8(file) : file;
      Encoding.requireUtf8(source.bytes());
      Node root = parser.parse(source.bytes());
      Place place = Place.root(source, root);
      if (authored) {
        refuseDuplicateKeys(root, place, findings);
      }
      return place;
    } catch (Malformed malformed) {
      findings.add(
          source,
          malformed.offset(),
          malformed.code(),
          requireNonNull(malformed.getMessage()),
          malformed.help());
      return unread(file.name(), findings);
    }
  }

  public static Diagnostic tooLarge(String file, Limits limits) {
    return Diagnostic.about(
        file,
        Code.LIMIT,
        "the file is larger than " + (limits.bytes() >> 20) + " MiB",
        "check that this is the file you meant; bulk data belongs in a seed file");
  }

  public static void refuseDuplicateKeys(Node tree, Place place, Findings findings) {
    Walk.each(tree, place, (node, at) -> duplicateKeys(node, at, findings));
  }

  private static void duplicateKeys(Node node, Place place, Findings findings) {
    if (node instanceof Node.Mapping mapping) {
      Set<String> names = new HashSet<>();
      for (Node.Entry entry : mapping.entries()) {
        if (!names.add(entry.name())) {
          Place key = place.at(entry.name());
          findings
              .report(Code.DUPLICATE_KEY, key, "{} occurs twice in one object", key.name())
              .repeatedAt(entry.key().span())
              .help("keep one of them; other tools would silently use the last");
        }
      }
    }
  }
}
