package dev.plumbline.runner.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.joins.VerifiedDataset;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.VerifiedOutput;
import dev.plumbline.runner.store.Attachments;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RowSelection;
import dev.plumbline.wire.WrittenRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes all the files of a dataset's folder, in the plan's layout. */
record DatasetFiles(Host host, Run run, VerifiedDataset dataset) {
  static final String RESULT = CollectionResult.FILE;
  static final String REJECTED = "rejected.jsonl";
  static final String BUILDER = "builder-config.json";
  static final String IMAGES = "images";
  static final String DATA = "data";

  long rows() {
    return dataset.tally().rows();
  }

  int parts() {
    return new Parts(host, run).countFor(rows());
  }

  CollectionResult write(Recorded<CollectionPlan> plan, Path folder)
      throws IOException, RunnerException {
    Optional<SiteFacts> site = SiteFacts.toHide(host, run.plan());
    boolean isHub = site.isPresent();
    List<VerifiedOutput> shards = dataset.run().winners().stream().map(VerifiedOutput::of).toList();
    Path scratch = folder.resolve(".processed");
    Finisher finisher = new Finisher(host, run);
    finisher.gather(shards, folder);
    List<RecordRange> removed = dataset.selection().value().removed();
    List<Parts.Input> kept = finisher.sift(shards, removed, folder, scratch.resolve("kept"));
    Optional<WrittenRows> processed = finisher.process(shards, kept, folder, scratch);
    SortedMap<String, List<Parts.Input>> splits =
        finisher.shape(
            shards,
            processed.map(all -> Parts.Input.of(all, "the processed rows")).orElse(kept),
            folder,
            scratch.resolve("shaped"));
    List<Parts.Input> inputs = splits.values().stream().flatMap(List::stream).toList();
    finisher.withholdDropped(inputs, folder);
    List<DataFile> attached = Attachments.in(folder, file -> !file.startsWith(scratch));
    List<Reject> rejects =
        dataset.run().winners().stream()
            .flatMap(winner -> winner.rejects().stream())
            .map(reject -> site.map(facts -> without(facts, reject)).orElse(reject))
            .toList();

    Path data = Folders.make(isHub ? folder.resolve(DATA) : folder);
    List<CollectionResult.Part> parts = new ArrayList<>();
    List<DataFile> written = new ArrayList<>();
    for (Map.Entry<String, List<Parts.Input>> split : splits.entrySet()) {
      written.addAll(new Parts(host, run).write(split.getValue(), data, split.getKey()));
    }
    for (DataFile file : written) {
      Path path = data.resolve(file.relativePath().text());
      parts.add(
          new CollectionResult.Part(
              new DataFile(
                  new RelativePath(folder.relativize(path).toString()),
                  file.sha256(),
                  file.byteSize(),
                  file.recordCount()),
              nanos(path, "lastModifiedTime"),
              nanos(path, "ctime")));
    }
    Folders.discard(scratch);
    CollectionResult result =
        new CollectionResult(
            plan.value().collectionId(),
            run.plan().runId(),
            MergeRecords.now(),
            plan.digest(),
            inputs.stream().mapToLong(Parts.Input::rows).sum(),
            parts,
            rejected(rejects, folder),
            attachments(attached, folder),
            processed.isPresent() || !run.plan().destination().shaping().expand().isEmpty()
                ? Long.valueOf(rows())
                : null,
            kept(plan.value().collectionId()));
    if (site.isPresent()) {
      AtomicFile.syncFolder(data);
      RunMethod method = RunMethod.of(host, run, result);
      List<DatasetCard.Stage> stages = new ArrayList<>();
      for (EarlierRun earlier : EarlierRun.allOf(host, run.plan())) {
        stages.add(
            new DatasetCard.Stage(
                earlier.stage(), RunMethod.of(host, earlier.run(), earlier.result(host))));
      }
      DatasetCard card =
          new DatasetCard(
              method,
              stages,
              new DatasetCard.Contents(
                  rejects, attached, !removed.isEmpty() || dataset.tally().filteredRecords() > 0));
      AtomicFile.replace(folder.resolve(BUILDER), Canonical.PRETTY.bytes(method.builderConfig()));
      AtomicFile.replace(folder.resolve("README.md"), card.text().getBytes(UTF_8));
    }
    AtomicFile.replace(
        folder.resolve(RESULT),
        RunnerException.valueOrThrow(CollectionResult.FORMAT.record(RESULT, result))
            .source()
            .bytes());
    return result;
  }

  private CollectionResult.@Nullable Kept kept(Identifier merge) throws RunnerException {
    if (run.plan().keep().keepsAll()) {
      return null;
    }
    run.store().create(RowSelection.fileOf(merge), dataset.selection().source().bytes());
    return new CollectionResult.Kept(dataset.tally(), dataset.selection().digest());
  }

  private static Reject without(SiteFacts site, Reject reject) {
    return new Reject(
        reject.record(),
        reject.seedRow(),
        reject.column(),
        reject.cause(),
        site.outOfMessage(reject.message()),
        reject.tries());
  }

  private static @Nullable DataFile attachments(List<DataFile> files, Path folder)
      throws IOException, RunnerException {
    if (files.isEmpty()) {
      return null;
    }
    byte[] list =
        RunnerException.valueOrThrow(
                AttachmentList.FORMAT.record(
                    AttachmentList.FILE, new AttachmentList(files, List.of())))
            .source()
            .bytes();
    AtomicFile.replace(folder.resolve(AttachmentList.FILE), list);
    return new DataFile(
        new RelativePath(AttachmentList.FILE), Sha256.of(list), list.length, files.size());
  }

  private static @Nullable DataFile rejected(List<Reject> rejects, Path folder)
      throws IOException, RunnerException {
    if (rejects.isEmpty()) {
      return null;
    }
    Path file = folder.resolve(REJECTED);
    AtomicFile.replace(
        file,
        sink ->
            rejects.forEach(reject -> {
              Canonical.COMPACT.write(Reject.SHAPE.write(reject), sink);
              sink.accept(new byte[] {'\n'}, 0, 1);
            }));
    return new DataFile(
        new RelativePath(REJECTED),
        ResultCache.hash(file, Code.MERGE_OUTPUT),
        Reads.patiently(() -> Files.size(file)),
        rejects.size());
  }

  private static long nanos(Path file, String time) throws IOException {
    return ((FileTime) Reads.patiently(() -> Files.getAttribute(file, "unix:" + time)))
        .to(TimeUnit.NANOSECONDS);
  }
}
