package dev.plumbline.state;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Strictness;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Reads and writes one kind of record. Both directions produce a {@link Recorded}, so both are
 * validated.
 */
public final class RecordFormat<T> {
  /**
   * A file with this many unknown keys is treated as another kind of record, not as a damaged
   * record.
   */
  private static final int FOREIGN_KEYS = 3;

  private final String kind;
  private final Limits limits;
  private final Shape<T> shape;
  private final BiConsumer<T, Disagreements.About> invariants;

  /** {@code kind} is the name of this kind of record in messages. */
  RecordFormat(
      String kind,
      Function<Fields<T>, T> declaration,
      BiConsumer<T, Disagreements.About> invariants) {
    this(kind, Limits.FILE, declaration, invariants);
  }

  RecordFormat(
      String kind,
      Limits limits,
      Function<Fields<T>, T> declaration,
      BiConsumer<T, Disagreements.About> invariants) {
    this.kind = kind;
    this.limits = limits;
    this.invariants = invariants;
    this.shape =
        Shapes.object(f -> {
          f.version();
          return declaration.apply(f);
        });
  }

  /** For a record that has no rules beyond those of its individual fields. */
  public static <T> RecordFormat<T> of(String kind, Function<Fields<T>, T> declaration) {
    return new RecordFormat<>(kind, declaration, (_, _) -> {});
  }

  /** The same, for a record that may be as large as a plan. */
  public static <T> RecordFormat<T> large(String kind, Function<Fields<T>, T> declaration) {
    return new RecordFormat<>(kind, Limits.PLAN, declaration, (_, _) -> {});
  }

  public Result<Recorded<T>> read(Source file) {
    Findings findings = new Findings();
    Place root = Loader.stored(file, limits, null, findings);
    if (findings.hasErrors()) {
      return refuse(Code.RECORD_SYNTAX, findings);
    }
    if (!(root.node() instanceof Node.Mapping)) {
      findings.report(Code.RECORD_SYNTAX, root, "the {} is not a JSON object", kind).help("");
      return refuse(Code.RECORD_SYNTAX, findings);
    }
    // Check the version first: the other fields of a newer record are not mistakes, and errors
    // about them would only be noise.
    Place version = root.at("schema_version");
    if (version.node() instanceof Node.Int number && number.value().compareTo(BigInteger.ONE) > 0) {
      findings
          .report(
              Code.RECORD_VERSION,
              version,
              "the {} has format version {}, and this Plumbline reads only 1",
              kind,
              number.digits())
          .help("upgrade Plumbline: a newer release wrote this record");
      return findings.refusal();
    }
    Set<String> keys = shape.members().keySet();
    if (((Node.Mapping) requireNonNull(root.node()))
            .entries().stream().filter(entry -> !keys.contains(entry.name())).count()
        >= FOREIGN_KEYS) {
      return Result.refused(
          Diagnostic.about(
              file.name(),
              Code.RECORD_FIELD,
              "this is not the " + kind + ", but some other record",
              "check the order of the files, or put each where the run wrote it"));
    }
    T value = shape.read(root, Strictness.STORED, findings).value();
    if (findings.hasErrors()) {
      return refuse(Code.RECORD_FIELD, findings);
    }
    Canonical.PRETTY
        .mismatch(shape.write(value), file.bytes())
        .ifPresent(offset ->
            findings.add(
                file,
                offset,
                Code.RECORD_CANONICAL,
                "from here on, the "
                    + kind
                    + " is not in the canonical form that its digest is computed from",
                Remedy.RESTORE));
    Recorded<T> record = new Recorded<>(kind, value, root);
    Disagreements own = new Disagreements(findings);
    invariants.accept(value, own.about(record));
    return own.result(() -> record);
  }

  /**
   * Reads a record that another tool wrote. A field that this release does not know is a warning,
   * and still counts in the digest.
   */
  public Result<Recorded<T>> readForeign(Source file) {
    Findings findings = new Findings();
    Place root = Loader.stored(file, limits, null, findings);
    if (findings.hasErrors()
        || !(root.node() instanceof Node.Mapping whole)
        || Canonical.PRETTY.mismatch(whole, file.bytes()).isPresent()) {
      return read(file);
    }
    var _ = shape.read(root, Strictness.STORED, findings);
    List<Location> unknown =
        findings.diagnostics().stream()
            .filter(each -> each.code() == Code.UNKNOWN_KEY)
            .map(Diagnostic::location)
            .toList();
    Node known = whole;
    for (Location field : unknown) {
      known = without(known, Place.steps(field.path()));
    }
    Optional<Recorded<T>> rest =
        read(new Source(file.name(), Canonical.PRETTY.bytes(known))).value();
    return rest.isEmpty()
        ? read(file)
        : Result.unlessErrors(
            unknown.stream()
                .map(field ->
                    new Diagnostic(
                        Code.RECORD_NEW_FIELD,
                        "the "
                            + kind
                            + " has a field that this Plumbline does not know, so it is not checked",
                        field,
                        "nothing is wrong if a newer data-designer-slurm wrote this run",
                        List.of()))
                .toList(),
            () -> new Recorded<>(kind, rest.get().value(), root));
  }

  private static Node without(Node node, List<String> path) {
    String first = path.getFirst();
    List<String> rest = path.subList(1, path.size());
    if (node instanceof Node.Sequence list) {
      List<Node> items = new ArrayList<>(list.items());
      items.set(Integer.parseInt(first), without(items.get(Integer.parseInt(first)), rest));
      return Node.of(items, item -> item);
    }
    Node.Mapping object = (Node.Mapping) node;
    return rest.isEmpty()
        ? object.without(first)
        : object.with(first, without(requireNonNull(object.get(first)), rest));
  }

  /** Makes a new record's bytes, unless the value breaks one of its invariants. */
  public Result<Recorded<T>> record(String name, T value) {
    return read(new Source(name, Canonical.PRETTY.bytes(shape.write(value))));
  }

  public Limits limits() {
    return limits;
  }

  Shape<T> shape() {
    return shape;
  }

  /**
   * Replaces the shapes' codes and advice. They are meant for hand-written files, and records are
   * not written by hand.
   */
  private Result<Recorded<T>> refuse(Code code, Findings findings) {
    return Result.refused(
        findings.diagnostics().stream()
            .map(each ->
                new Diagnostic(
                    each.location().path().equals("/schema_version")
                            && each.code() != Code.MISSING_KEY
                        ? Code.RECORD_VERSION
                        : code,
                    each.message(),
                    each.location(),
                    Remedy.RESTORE,
                    List.of()))
            .toList());
  }
}
