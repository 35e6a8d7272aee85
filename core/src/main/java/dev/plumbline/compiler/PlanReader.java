package dev.plumbline.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.resolve.Assembly;
import dev.plumbline.shape.Differences;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Reading;
import dev.plumbline.shape.Strictness;
import java.util.List;

/**
 * Reads a stored plan and validates all of it. The parts that the user wrote must satisfy the
 * format's invariants. The plan is then derived from those parts again, and must have exactly the
 * same bytes.
 */
public final class PlanReader {
  private static final String SHARDS = "shards";
  private static final String COMPILE_AGAIN =
      "change the run file and not the plan, and compile it again";
  private static final String MAKE_ONE = "make one with `plumb plan RUN -o FILE`";

  private PlanReader() {}

  /**
   * Distinguishes a plan, valid or not, from a run file: only a plan has this key near its start.
   */
  public static boolean looksLikePlan(Source file) {
    String start = new String(file.bytes(), 0, Math.min(file.bytes().length, 1024), UTF_8);
    return start.startsWith("{") && start.contains("\"authored_config\"");
  }

  public static Result<StoredPlan> read(Source file) {
    if (file.bytes().length == 0 || file.bytes()[0] != '{') {
      return Result.refused(
          Diagnostic.about(
              file.name(),
              Code.PLAN_BYTES,
              "this file is not a plan: it does not start with `{`",
              MAKE_ONE));
    }
    Findings findings = new Findings();
    Place root = Loader.stored(file, Limits.PLAN, SHARDS, findings);
    Located<ResolvedPlan> stored = bind(root, findings);
    if (findings.hasErrors()) {
      return findings.refusal();
    }
    Assembly assembly = StoredParts.check(stored, findings);
    if (findings.hasErrors()) {
      return findings.refusal();
    }
    ResolvedPlan plan = assembly.plan(stored.value().runId());
    // A valid stored plan gives no warnings: they were shown to the user who compiled it.
    return StoredPlan.of(plan, file.bytes())
        .map(Result::of)
        .orElseGet(() -> explain(ResolvedPlan.SHAPE.write(plan), root, findings));
  }

  /** Leaves the shards unread: there may be a million, and they are compared as bytes. */
  private static Located<ResolvedPlan> bind(Place root, Findings findings) {
    Node node = requireNonNull(root.node());
    if (node instanceof Node.Mapping
        && !root.at("selected_profile").isWritten()
        && !root.at(SHARDS).isWritten()) {
      findings
          .report(Code.PLAN_BYTES, root, "this file is not a plan: it has no profile and no shards")
          .help(MAKE_ONE);
    } else if (node instanceof Node.Mapping plan && node.get(SHARDS) instanceof Node.Sequence) {
      Node rest = plan.without(SHARDS);
      Loader.refuseDuplicateKeys(rest, root, findings);
      node = plan.with(SHARDS, new Node.Sequence(List.of(), Span.START));
    }
    return new Located<>(
        ResolvedPlan.SHAPE.read(node, root, new Reading(Strictness.STORED, findings, null)), root);
  }

  private static Result<StoredPlan> explain(Node expected, Place root, Findings findings) {
    Differences.each(
        expected,
        root,
        findings,
        (place, wanted, found) ->
            findings
                .report(
                    invariant(place.pointer()),
                    place,
                    "{} is {}, but the rest of the plan makes it {}",
                    place.name(),
                    found,
                    wanted)
                .help(COMPILE_AGAIN));
    if (!findings.hasErrors()) {
      int offset = Canonical.PRETTY.mismatch(expected, root.source().bytes()).orElseThrow();
      findings.add(
          root.source(),
          offset,
          Code.PLAN_BYTES,
          offset < root.source().bytes().length && root.source().bytes()[offset] == '\r'
              ? "the lines end in CRLF, and a plan's digest is taken with LF"
              : "from here on, the file is not in the canonical form that a plan's digest is computed from",
          "restore the file as it was written, or compile it again");
    }
    return findings.refusal();
  }

  private static Code invariant(String pointer) {
    String section = pointer.split("/", -1)[1];
    if (pointer.matches("/(client|deployments/\\d+)/ports.*")) {
      return Code.PLAN_PORTS;
    }
    if (pointer.endsWith("/path") && !section.equals("deployments")) {
      return Code.PLAN_PATHS;
    }
    return switch (section) {
      case SHARDS, "queue" -> Code.PLAN_SHARDS;
      case "deployments", "external_deployments", "memory_budgets" -> Code.PLAN_DEPLOYMENTS;
      case "invocation" -> Code.PLAN_INVOCATION;
      case "builder" -> pointer.contains("external") ? Code.PLAN_ALIASES : Code.PLAN_BUILDER;
      case "pins" -> Code.LOCK_PINS;
      case "source_root" -> Code.PLAN_PATHS;
      case "hosted_model_providers" -> Code.PLAN_ALIASES;
      default -> Code.PLAN_PROFILE;
    };
  }
}
