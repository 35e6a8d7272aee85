package dev.plumbline.joins;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.Recorded;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks data files against the records that list them. */
final class DataRules {
  private DataRules() {}

  static void candidate(
      CandidateOutputManifest candidate, Map<AbsolutePath, FileFacts> facts, Disagreements found) {
    List<AbsolutePath> paths = candidate.filePaths();
    FirstFile first = null;
    for (int i = 0; i < paths.size(); i++) {
      FileFacts file =
          facts.getOrDefault(
              paths.get(i), new FileFacts.Unusable(paths.get(i).text(), "it was not inspected"));
      List<String> schema =
          file(candidate.files().get(i), file, Code.FILE_DIGEST, Code.FILE_ROWS, found)
              .orElse(null);
      if (schema != null && first == null) {
        first = new FirstFile(candidate.files().get(i).relativePath(), schema);
      } else if (schema != null && !schema.equals(requireNonNull(first).schema)) {
        int at =
            (int) IntStream.range(0, schema.size()).takeWhile(same(schema, first.schema)).count();
        found.whole(
            Code.FILE_SCHEMA,
            file.name(),
            "its schema has {} where `{}` has {}",
            field(schema, at),
            first.path,
            field(first.schema, at));
      }
    }
  }

  /** The candidate's list of attachments, and each file in it. */
  static void attachments(
      Recorded<CandidateOutputManifest> candidate,
      @Nullable Recorded<AttachmentList> list,
      Map<AbsolutePath, FileFacts> facts,
      Disagreements found) {
    Sha256 cited = candidate.value().attachmentsSha256();
    if (cited == null || list == null) {
      if (cited != null || list != null) {
        found
            .about(candidate)
            .report(
                Code.CANDIDATE_DIGEST,
                "attachments_sha256",
                list == null
                    ? "refers to a list that is missing"
                    : "is missing, though there is a list");
      }
      return;
    }
    found
        .about(candidate)
        .hashes(
            Code.CANDIDATE_DIGEST,
            "attachments_sha256",
            cited,
            list.source().name(),
            list.digest());
    AbsolutePath folder = candidate.value().attachmentFolder();
    for (DataFile listed : list.value().files()) {
      AbsolutePath path = folder.resolve(listed.relativePath().text());
      file(
          listed,
          facts.getOrDefault(path, new FileFacts.Unusable(path.text(), "it was not inspected")),
          Code.FILE_DIGEST,
          Code.FILE_ROWS,
          found);
    }
  }

  /** Returns the file's schema, if it is the Parquet file that was listed. */
  static Optional<List<String>> file(
      DataFile listed, FileFacts facts, Code contentRule, Code rowRule, Disagreements found) {
    if (facts instanceof FileFacts.Unusable unusable) {
      found.whole(contentRule, facts.name(), "the data file cannot be used: {}", unusable.reason());
    } else if (!(facts instanceof FileFacts.Regular file) || file.size() != listed.byteSize()) {
      found.whole(
          contentRule,
          facts.name(),
          "the data file has {} bytes, but it is listed with {}",
          ((FileFacts.Sized) facts).size(),
          listed.byteSize());
    } else if (!file.sha256().equals(listed.sha256())) {
      found.whole(
          contentRule,
          file.name(),
          "the data file has the digest {}, but it is listed with {}",
          file.sha256(),
          listed.sha256());
    } else if (file.footer() instanceof FileFacts.Parquet parquet) {
      if (parquet.rows() != listed.recordCount()) {
        found.whole(
            rowRule,
            file.name(),
            "the data file has {}, but it is listed with {}",
            Words.count(parquet.rows(), "row"),
            listed.recordCount());
      }
      return Optional.of(parquet.schema());
    } else if (listed.isParquet()) {
      found.whole(
          rowRule,
          file.name(),
          "the data file has no readable Parquet footer: {}",
          ((FileFacts.NoFooter) file.footer()).reason());
    }
    return Optional.empty();
  }

  /** The schema that the other files must have. */
  private record FirstFile(RelativePath path, List<String> schema) {}

  private static IntPredicate same(List<String> left, List<String> right) {
    return i -> field(left, i).equals(field(right, i));
  }

  private static String field(List<String> schema, int index) {
    return index < schema.size() ? schema.get(index) : "nothing";
  }
}
