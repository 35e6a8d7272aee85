package dev.plumbline.preview;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Reject;
import dev.plumbline.journal.Account;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.wire.AnswerSize;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code reply.json}: what became of a preview's records.
 *
 * @param failure why no record was tried to its end, or null
 * @param file the rows, if there are any
 * @param duplicates those among the rows
 * @param answers in the order in which they came, those of failed tries included
 * @param pendingProcessors those that need the whole dataset, and have not run
 */
public record PreviewReply(
    @Nullable String failure,
    @Nullable AbsolutePath file,
    List<Reject> rejects,
    List<LeftOut.Group> filtered,
    Filtered duplicates,
    List<Account.Remade> remade,
    List<AnswerSize> answers,
    List<String> pendingProcessors) {
  public static final String FILE = "reply.json";
  public static final RecordFormat<PreviewReply> FORMAT =
      RecordFormat.of("reply of a preview", PreviewReply::declare);

  public static PreviewReply failed(String failure) {
    return new PreviewReply(
        failure, null, List.of(), List.of(), Filtered.NONE, List.of(), List.of(), List.of());
  }

  /** The records that a run would not keep. */
  public Filtered removed() {
    return Filtered.union(
        Stream.concat(
            filtered.stream().map(group -> Filtered.of(group.rule(), group.records())),
            Stream.of(duplicates)));
  }

  /** The cut answers that are in the rows. A column keeps its last answer. */
  public List<AnswerSize> cut() {
    Map<List<Object>, AnswerSize> last = new LinkedHashMap<>();
    answers.forEach(answer -> last.put(List.of(answer.record(), answer.column()), answer));
    return last.values().stream()
        .filter(answer ->
            answer.isCut()
                && rejects.stream().noneMatch(reject -> reject.record() == answer.record()))
        .sorted(Comparator.comparingLong(AnswerSize::record))
        .toList();
  }

  private static PreviewReply declare(Fields<PreviewReply> f) {
    return new PreviewReply(
        f.key("failure", Format.STRING, PreviewReply::failure).orNull(),
        f.key("file", AbsolutePath.SHAPE, PreviewReply::file).orNull(),
        f.key("rejects", Shapes.list(Reject.SHAPE), PreviewReply::rejects).required(),
        f.key("filtered", Shapes.list(LeftOut.Group.SHAPE), PreviewReply::filtered)
            .omitIf(List.of()),
        f.key("duplicates", Filtered.SHAPE, PreviewReply::duplicates).omitIf(Filtered.NONE),
        f.key("remade", Shapes.list(Account.Remade.SHAPE), PreviewReply::remade).required(),
        f.key("answers", Shapes.list(AnswerSize.SHAPE), PreviewReply::answers).required(),
        f.key("pending_processors", Shapes.list(Format.STRING), PreviewReply::pendingProcessors)
            .required());
  }
}
