package dev.plumbline.compiler;

import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.compiler.draft.SubmitMachine;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.RunConfig;
import dev.plumbline.config.TensorParallel;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A run file that leaves a size to {@code tensor_parallel: throughput}. A release may choose
 * another size than the one before, and the size is part of the run id, so the file's run must be
 * looked for in its workspace.
 */
public record OpenSizes(Workspace workspace, Identifier name) {
  /** Empty for any other run file. Mistakes in the files are left to the compiler. */
  public static Optional<OpenSizes> in(Authored files, Source lockFile, Options options) {
    Findings ignored = new Findings();
    Place root = files.root(options, ignored);
    RunConfig run = RunConfig.SHAPE.read(root, Strictness.AUTHORED, ignored).value();
    if (run.deployments().stream().noneMatch(OpenSizes::isOpen)) {
      return Optional.empty();
    }
    SubmitMachine machine =
        SubmitMachine.of(
            Lock.SHAPE.read(Loader.json(lockFile, ignored), Strictness.AUTHORED, ignored), options);
    ParsedRun draft = ParsedRun.read(root, files, machine, options, ignored);
    return Optional.of(new OpenSizes(draft.intent().profile().value().workspace(), run.name()));
  }

  /** The sizes that were chosen for this plan, by alias. */
  public static Map<String, Integer> chosenIn(ResolvedPlan plan) {
    return plan.deployments().stream()
        .filter(each -> isOpen(each.authored()))
        .collect(
            Collectors.toUnmodifiableMap(
                each -> each.authored().modelAlias(), each -> each.topology().tensorParallel()));
  }

  private static boolean isOpen(Deployment deployment) {
    return deployment.topology().tensorParallel() == TensorParallel.Word.THROUGHPUT;
  }
}
