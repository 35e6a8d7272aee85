package dev.plumbline.audit;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the records of one part of a run folder, and collects what is wrong with that part. */
final class Inspector {

  private final RunView view;
  private final Disagreements found;
  private SharedFiles sharedFiles = SharedFiles.NONE;

  Inspector(RunView view) {
    this(view, new Disagreements());
  }

  /** Reports problems to {@code found}. Files that other users can read are counted separately. */
  Inspector(RunView view, Disagreements found) {
    this.view = view;
    this.found = found;
  }

  /** A record as it was found: valid, damaged and already reported, or missing. */
  record Slot<T>(@Nullable Recorded<T> record, boolean exists) {
    static <T> Slot<T> absent() {
      return new Slot<>(null, false);
    }
  }

  RunView view() {
    return view;
  }

  Disagreements found() {
    return found;
  }

  SharedFiles sharedFiles() {
    return sharedFiles;
  }

  void report(Code code, RelativePath path, String message, Object... arguments) {
    found.whole(code, view.name(path), message, arguments);
  }

  /**
   * The names in a folder, without hidden files such as unfinished writes. Empty if the folder
   * cannot be listed.
   */
  Optional<List<String>> list(RelativePath folder, boolean required) {
    return content(view.list(folder), folder, required ? Code.LAYOUT : null, Code.LAYOUT, "folder")
        .map(names -> names.stream().filter(name -> !name.startsWith(".")).toList());
  }

  <T> Slot<T> optional(RecordFormat<T> format, RelativePath file) {
    return optional(format, file, Limits.FILE.bytes());
  }

  <T> Slot<T> optional(RecordFormat<T> format, RelativePath file, long maxBytes) {
    RunView.Entry<byte[]> entry =
        view.read(file, (int) Math.min(maxBytes, format.limits().bytes()));
    Optional<Result<Recorded<T>>> read =
        content(entry, file, null, Code.LAYOUT, "file")
            .map(bytes -> read(format, new Source(view.name(file), bytes)));
    read.ifPresent(result -> found.addAll(result.diagnostics()));
    return new Slot<>(read.flatMap(Result::value).orElse(null), !(entry instanceof RunView.Absent));
  }

  <T> @Nullable Recorded<T> required(RecordFormat<T> format, RelativePath file) {
    return required(format, file, Limits.FILE.bytes());
  }

  <T> @Nullable Recorded<T> required(RecordFormat<T> format, RelativePath file, long maxBytes) {
    Slot<T> slot = optional(format, file, maxBytes);
    if (!slot.exists) {
      report(Code.LAYOUT, file, "the file is missing");
    }
    return slot.record;
  }

  Optional<Source> plan(RelativePath file) {
    return content(view.read(file, Limits.PLAN.bytes()), file, Code.LAYOUT, Code.LAYOUT, "file")
        .map(bytes -> new Source(view.name(file), bytes));
  }

  /** Checks that a file that the plan refers to has the digest recorded in the plan. */
  void input(StoredPlan plan, @Nullable ArtifactReference reference, int maxBytes) {
    if (reference == null) {
      return;
    }
    RelativePath file = plan.folder().relativize(reference.path()).orElseThrow();
    content(view.read(file, maxBytes), file, Code.INPUT_DIGEST, Code.INPUT_DIGEST, "file")
        .map(Sha256::of)
        .filter(digest -> !digest.equals(reference.sha256()))
        .ifPresent(digest ->
            report(
                Code.INPUT_DIGEST,
                file,
                "the file has the digest {}, but the plan has {}",
                digest,
                reference.sha256()));
  }

  /** The facts of data files that are listed below a folder. */
  List<FileFacts> inspect(RelativePath folder, List<DataFile> files) {
    List<FileFacts> facts =
        view.inspect(
            files.stream()
                .map(file ->
                    new RunView.Listed(folder.resolve(file.relativePath().text()), file.byteSize()))
                .toList());
    for (FileFacts each : facts) {
      if (each instanceof FileFacts.Unusable(String name, String reason)
          && RunView.isTemporary(reason)) {
        found.whole(Code.UNAVAILABLE, name, "the file cannot be read: {}", reason);
      }
    }
    return facts;
  }

  /**
   * The facts of a candidate's files. Empty if the candidate is outside the run's folder, which a
   * join reports as an error.
   */
  Map<AbsolutePath, FileFacts> facts(
      RunFolder run,
      CandidateOutputManifest candidate,
      @Nullable Recorded<AttachmentList> attachments) {
    Map<AbsolutePath, FileFacts> byPath = new HashMap<>();
    BiConsumer<AbsolutePath, List<DataFile>> add =
        (folder, files) -> {
          Iterator<FileFacts> facts =
              inspect(run.relativize(folder).orElseThrow(), files).iterator();
          files.forEach(
              file -> byPath.put(folder.resolve(file.relativePath().text()), facts.next()));
        };
    if (run.relativize(candidate.datasetPath()).isPresent()) {
      add.accept(candidate.datasetPath(), candidate.files());
      if (attachments != null) {
        add.accept(candidate.attachmentFolder(), attachments.value().files());
      }
    }
    return byPath;
  }

  /**
   * The list that the candidate refers to, if any. It may name millions of images, so it is read
   * only with the data.
   */
  @Nullable Recorded<AttachmentList> attachments(CandidateOutputManifest candidate) {
    AttemptKey key = candidate.key();
    RelativePath attempt =
        RunFolder.of(key.shardId()).resolve(RunFolder.ATTEMPTS + "/" + key.attemptId());
    return candidate.attachmentsSha256() == null
        ? null
        : required(
            AttachmentList.FORMAT, attempt.resolve(AttachmentList.FILE), Limits.PLAN.bytes());
  }

  /** Checks that a record's id is the name of the folder that contains the record. */
  void inFolder(Recorded<?> record, String field, Object id, Object folder) {
    found.about(record).equal(Code.LAYOUT, field, id.toString(), "its folder", folder.toString());
  }

  /**
   * Reports a name that does not belong in its folder. The name may be any text, so it is not
   * parsed as part of a path.
   */
  void stray(RelativePath folder, String name, String expected) {
    found.addAll(
        List.of(
            Diagnostic.about(
                view.name(folder) + "/" + name,
                Code.LAYOUT,
                "this is not " + expected,
                "move it out of the run's folder, or restore its original name")));
  }

  /** Only Plumbline writes a journal, and in its own folders an unknown field is damage. */
  private <T> Result<Recorded<T>> read(RecordFormat<T> format, Source file) {
    Result<Recorded<T>> strict = format.read(file);
    return strict.value().isEmpty()
            && view.list(new RelativePath(RunFolder.JOURNAL)) instanceof RunView.Absent
        ? format.readForeign(file)
        : strict;
  }

  private <T> Optional<T> content(
      RunView.Entry<T> entry,
      RelativePath path,
      @Nullable Code ifAbsent,
      Code ifUnusable,
      String kind) {
    if (entry instanceof RunView.Present<T> present) {
      sharedFiles =
          present.isPrivate() ? sharedFiles : sharedFiles.plus(new SharedFiles(1, view.name(path)));
      return Optional.of(present.content());
    }
    if (entry instanceof RunView.Unusable<T> unusable) {
      report(
          RunView.isTemporary(unusable.reason()) ? Code.UNAVAILABLE : ifUnusable,
          path,
          "the {} cannot be read: {}",
          kind,
          unusable.reason());
    } else if (entry instanceof RunView.TooLarge) {
      report(
          ifUnusable == Code.LAYOUT ? Code.RECORD_SYNTAX : ifUnusable,
          path,
          "the file is larger than any that a run writes under this name");
    } else if (ifAbsent != null) {
      report(ifAbsent, path, "the {} is missing", kind);
    }
    return Optional.empty();
  }
}
