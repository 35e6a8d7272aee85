package dev.plumbline.runner.merge;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.text.Scrubber;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Puts the shards' attachments into a dataset's folder, and runs the processors that need all the
 * rows.
 */
record Finisher(Host host, Run run) {
  /** A shard's verified rows and attachments. */
  record Input(CandidateOutputManifest candidate, AttachmentList attachments) {}

  /** The rows as the processors have left them. */
  record Processed(Path file, long rows) {}

  static List<String> pendingProcessors(List<Input> inputs) {
    return inputs.stream()
        .flatMap(input -> input.attachments.pendingProcessors().stream())
        .distinct()
        .toList();
  }

  /** Empty unless {@code processors} names one. The processed rows go into {@code scratch}. */
  Optional<Processed> write(List<Input> inputs, List<String> processors, Path folder, Path scratch)
      throws IOException, RunnerException {
    if (processors.isEmpty()
        && inputs.stream().allMatch(input -> input.attachments.files().isEmpty())) {
      return Optional.empty();
    }
    Parts parts = new Parts(host, run);
    Node reply =
        parts.ask(
            "finish",
            Node.Mapping.EMPTY
                .with("folder", folder.toString())
                .with("seed_folder", parts.seedFolderToHide())
                .with(
                    "attachments",
                    Node.of(
                        inputs,
                        input ->
                            Node.Mapping.EMPTY
                                .with("folder", input.candidate.attachmentFolder().text())
                                .with(
                                    "start",
                                    Node.of(
                                        run.plan()
                                            .shard(input.candidate.key().shardId())
                                            .orElseThrow()
                                            .recordRange()
                                            .startIndex()))
                                .with(
                                    "files",
                                    Node.of(
                                        input.attachments.files(),
                                        file -> Node.of(file.relativePath().text())))))
                .with(
                    "inputs",
                    Node.of(
                        inputs.stream()
                            .flatMap(input -> input.candidate.filePaths().stream())
                            .toList(),
                        AbsolutePath.SHAPE::write))
                .with(
                    "processing",
                    processors.isEmpty() ? Node.Null.VALUE : processing(processors, scratch)));
    if (reply.string("fault") != null) {
      throw RunnerException.of(
              Code.MERGE_REFUSED, "{}", scrubbed(requireNonNull(reply.string("fault"))))
          .help(
              "the shards' rows are safe: `plumb merge RUN --incomplete DEST` writes them as they are");
    }
    Optional<SiteFacts> site = SiteFacts.toHide(host, run.plan());
    if (site.isPresent()) {
      TextAttachments.hide(site.get(), folder);
    }
    return Optional.ofNullable(reply.string("file"))
        .map(name -> new Processed(scratch.resolve(name), Json.number(reply.get("rows"))));
  }

  /** A processor may have read any variable. */
  private String scrubbed(String message) {
    Scrubber scrubber = WorkerRequest.scrubber(run.plan(), host.environment());
    for (Map.Entry<String, String> variable : host.environment().entrySet()) {
      scrubber = scrubber.knowing(variable.getKey(), variable.getValue());
    }
    return scrubber.scrub(message);
  }

  private Node processing(List<String> processors, Path scratch) throws RunnerException {
    ResolvedPlan plan = run.plan();
    run.requireCode();
    RecipeCode recipe = plan.builder().recipe();
    PinnedFiles.recipeData(recipe, new ResultCache(host));
    for (VariableName secret : recipe == null ? List.<VariableName>of() : recipe.secrets()) {
      if (host.setting(secret.text()).isEmpty()) {
        throw RunnerException.of(
                Code.SECRET_UNSET, "the recipe needs `{}`, which is not set", secret)
            .help("export it, and merge again");
      }
    }
    List<AbsolutePath> wheels = PinnedFiles.intact(run.wheels(), new ResultCache(host));
    return Worker.withSecrets(host, WorkerRequest.of(plan, run.builder()).processing(wheels))
        .with("processors", Node.of(processors, Node::of))
        .with("secrets", WorkerRequest.patterns(WorkerRequest.scrubber(plan, host.environment())))
        .with("output", scratch.toString());
  }
}
