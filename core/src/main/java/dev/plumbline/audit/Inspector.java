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
import org.jspecify.annotations.Nullable;

/** Reads the records of one part of a run folder, and collects what is wrong with that part. */
final class Inspector {

  private final RunView view;
  private final Disagreements found;
  private SharedFiles sharedFiles = SharedFiles.NONE;

  Inspector(RunView view) {
    this(view, new Disagreements());
  }

  /** What it finds goes to {@code found}. Who else can read its files is counted apart. */
  Inspector(RunView view, Disagreements found) {
    this.view = view;
    this.found = found;
  }

  /** A record as it was found: sound, damaged and already reported, or not there at all. */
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
   * The names in a folder, less the hidden ones, as of unfinished writes; empty if it cannot be
   * listed.
   */
  Optional<List<String>> list(RelativePath folder, boolean required) {
    return content(view.list(folder), folder, required ? Code.LAYOUT : null, Code.LAYOUT, "folder")
        .map(names -> names.stream().filter(name -> !name.startsWith(".")).toList());
  }

  <T> Slot<T> optional(RecordFormat<T> format, RelativePath file) {
    return optional(format, file, Limits.FILE.bytes());
  }

  <T> Slot<T> optional(RecordFormat<T> format, RelativePath file, long mostBytes) {
    RunView.Entry<byte[]> entry =
        view.read(file, (int) Math.min(mostBytes, format.limits().bytes()));
    Optional<Result<Recorded<T>>> read =
        content(entry, file, null, Code.LAYOUT, "file")
            .map(bytes -> format.read(new Source(view.name(file), bytes)));
    read.ifPresent(result -> found.addAll(result.diagnostics()));
    return new Slot<>(read.flatMap(Result::value).orElse(null), !(entry instanceof RunView.Absent));
  }

  <T> @Nullable Recorded<T> required(RecordFormat<T> format, RelativePath file) {
    return required(format, file, Limits.FILE.bytes());
  }

  <T> @Nullable Recorded<T> required(RecordFormat<T> format, RelativePath file, long mostBytes) {
    Slot<T> slot = optional(format, file, mostBytes);
    if (!slot.exists) {
      report(Code.LAYOUT, file, "the file is missing");
    }
    return slot.record;
  }

  Optional<Source> plan(RelativePath file) {
    return content(view.read(file, Limits.PLAN.bytes()), file, Code.LAYOUT, Code.LAYOUT, "file")
        .map(bytes -> new Source(view.name(file), bytes));
  }

  /** A file that the plan cites has the digest that the plan gives it. */
  void input(StoredPlan plan, @Nullable ArtifactReference cited, int mostBytes) {
    if (cited == null) {
      return;
    }
    RelativePath file = plan.folder().relativize(cited.path()).orElseThrow();
    content(view.read(file, mostBytes), file, Code.INPUT_DIGEST, Code.INPUT_DIGEST, "file")
        .map(Sha256::of)
        .filter(digest -> !digest.equals(cited.sha256()))
        .ifPresent(digest ->
            report(
                Code.INPUT_DIGEST,
                file,
                "the file has the digest {}, but the plan has {}",
                digest,
                cited.sha256()));
  }

  /** The facts of data files that are listed below a folder of the run. */
  List<FileFacts> inspect(RunFolder run, AbsolutePath folder, List<DataFile> files) {
    return view.inspect(
        files.stream()
            .map(file ->
                new RunView.Listed(
                    run.relativize(folder.resolve(file.relativePath().text())).orElseThrow(),
                    file.byteSize()))
            .toList());
  }

  /**
   * Those of a candidate's files; none if it lies outside the run's folder, which a join refuses.
   */
  Map<AbsolutePath, FileFacts> facts(RunFolder run, CandidateOutputManifest candidate) {
    Map<AbsolutePath, FileFacts> byPath = new HashMap<>();
    if (run.relativize(candidate.datasetPath()).isPresent()) {
      Iterator<FileFacts> facts =
          inspect(run, candidate.datasetPath(), candidate.files()).iterator();
      candidate.filePaths().forEach(path -> byPath.put(path, facts.next()));
    }
    return byPath;
  }

  /** A record's id is the name of the folder that it lies in. */
  void inFolder(Recorded<?> record, String field, Object id, Object folder) {
    found.about(record).equal(Code.LAYOUT, field, id.toString(), "its folder", folder.toString());
  }

  /** A name that has no place in its folder. It may be anything, so it is no part of a path. */
  void stray(RelativePath folder, String name, String expected) {
    found.addAll(
        List.of(
            Diagnostic.about(
                view.name(folder) + "/" + name,
                Code.LAYOUT,
                "this is not " + expected,
                "move it out of the run's folder, or give it back its name")));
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
          unusable.isTemporary() ? Code.UNAVAILABLE : ifUnusable,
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
