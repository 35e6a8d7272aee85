package dev.plumbline.compiler;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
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
 * Reads a stored plan and trusts nothing in it. The compiler's own rules run on its authored parts;
 * then the plan is derived from those parts again, and must come out as the very same bytes.
 */
public final class PlanReader {
  private static final String SHARDS = "shards";
  private static final String COMPILE_AGAIN =
      "a plan cannot be edited: change the run file, and compile it again";

  private PlanReader() {}

  public static Result<StoredPlan> read(Source file) {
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
    Node expected = ResolvedPlan.SHAPE.write(plan);
    Canonical.PRETTY
        .mismatch(expected, file.bytes())
        .ifPresent(offset -> explain(expected, root, offset, findings));
    // The warnings were for the person who compiled it.
    return findings.hasErrors()
        ? findings.refusal()
        : Result.of(new StoredPlan(plan, Sha256.of(file.bytes())));
  }

  /** Leaves the shards unread: there may be a million, and they are compared as bytes. */
  private static Located<ResolvedPlan> bind(Place root, Findings findings) {
    Node node = requireNonNull(root.node());
    if (node instanceof Node.Mapping
        && !root.at("run_id").isWritten()
        && !root.at(SHARDS).isWritten()) {
      findings
          .report(
              Code.PLAN_BYTES, root, "this file is not a plan: it has no `run_id` and no `shards`")
          .help("make one with `plumb plan RUN -o FILE`");
    } else if (node instanceof Node.Mapping plan && node.get(SHARDS) instanceof Node.Sequence) {
      Node rest = plan.without(SHARDS);
      Loader.refuseDuplicateKeys(rest, root, findings);
      node = plan.with(SHARDS, new Node.Sequence(List.of(), Span.START));
    }
    return new Located<>(
        ResolvedPlan.SHAPE.read(node, root, new Reading(Strictness.STORED, findings, null)), root);
  }

  private static void explain(Node expected, Place root, int offset, Findings findings) {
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
      findings.add(
          root.source(),
          offset,
          Code.PLAN_BYTES,
          "from here on, the file is not in the one form that a plan's digest is taken of",
          "restore the file as it was written, or compile it again");
    }
  }

  private static Code invariant(String pointer) {
    String section = pointer.split("/", -1)[1];
    if (pointer.contains("/ports")) {
      return Code.PLAN_PORTS;
    }
    if (pointer.endsWith("/path") && !section.equals("deployments")) {
      return Code.PLAN_PATHS;
    }
    return switch (section) {
      case SHARDS -> Code.PLAN_SHARDS;
      case "deployments" -> Code.PLAN_DEPLOYMENTS;
      case "invocation" -> Code.PLAN_INVOCATION;
      case "builder" -> pointer.contains("external") ? Code.PLAN_ALIASES : Code.PLAN_BUILDER;
      case "source_root" -> Code.PLAN_PATHS;
      case "hosted_model_providers" -> Code.PLAN_ALIASES;
      default -> Code.PLAN_PROFILE;
    };
  }
}
