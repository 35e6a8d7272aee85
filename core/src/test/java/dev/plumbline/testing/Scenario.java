package dev.plumbline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The files in {@code scenario/}, with any changes, ready to compile. */
public record Scenario(Node run, Node profile, Node lock, Options options) {
  public static final Scenario EVERYTHING =
      new Scenario(
          Trees.yaml(text("run.yaml")),
          Trees.yaml(text("profile.yaml")),
          Trees.yaml(text("run.lock.json")),
          Options.NONE);

  public static String text(String name) {
    try (InputStream input =
        Scenario.class.getResourceAsStream(name.startsWith("/") ? name : "/scenario/" + name)) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Sets a value, given as YAML, or removes it if that is null. */
  public Scenario run(String pointer, String yaml) {
    return new Scenario(edit(run, pointer, yaml), profile, lock, options);
  }

  public Scenario cluster(String pointer, String yaml) {
    return new Scenario(run, edit(profile, "/clusters/main" + pointer, yaml), lock, options);
  }

  public Scenario lock(String pointer, String yaml) {
    return new Scenario(run, profile, edit(lock, pointer, yaml), options);
  }

  public Scenario with(Options others) {
    return new Scenario(run, profile, lock, others);
  }

  public Result<Compiled> compile() {
    return compile(
        source("run.json", run),
        source("profile.json", profile),
        source("lock.json", lock),
        options);
  }

  public Result<Compiled> compile(Reuse reuse) {
    return PlanCompiler.compile(
        new Authored(source("run.json", run), source("profile.json", profile), _ -> null),
        source("lock.json", lock),
        options,
        reuse);
  }

  public static Result<Compiled> compile(Source run, Source profile, Source lock, Options options) {
    return PlanCompiler.compile(
        new Authored(run, profile, _ -> new Authored.Missing("it does not exist", List.of())),
        lock,
        options);
  }

  public ResolvedPlan plan() {
    return compile().orElseThrow().plan();
  }

  /** A part of the plan, as compact JSON. */
  public String planAt(String pointer) {
    return Trees.json(Trees.at(ResolvedPlan.SHAPE.write(plan()), pointer));
  }

  public List<Code> errors() {
    return errors(compile());
  }

  public static List<Code> errors(Result<?> result) {
    return result.diagnostics().stream().filter(Diagnostic::isError).map(Diagnostic::code).toList();
  }

  public static Source source(String name, Node tree) {
    return new Source(name, Canonical.PRETTY.bytes(tree));
  }

  public static byte[] bytes(ResolvedPlan plan) {
    var bytes = new ByteArrayOutputStream();
    plan.write(bytes::write);
    return bytes.toByteArray();
  }

  private static Node edit(Node tree, String pointer, String yaml) {
    return Trees.with(tree, pointer, yaml == null ? null : Trees.yaml(yaml));
  }
}
