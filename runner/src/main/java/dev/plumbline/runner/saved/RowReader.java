package dev.plumbline.runner.saved;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;

/** Has the worker read saved rows. That needs only pyarrow, and so takes a fraction of a second. */
public record RowReader(Host host, AbsolutePath python) {
  /** Which rows to read. */
  public sealed interface Choice {
    /** The same choice among items that are already in memory, in the order of their records. */
    default <T> List<T> among(List<T> items, ToLongFunction<T> record) {
      return switch (this) {
        case First(int count) -> items.stream().limit(count).toList();
        case Sample(int count) ->
            items.isEmpty()
                ? items
                : new Random()
                    .ints(0, items.size())
                    .distinct()
                    .limit(Math.min(count, items.size()))
                    .sorted()
                    .mapToObj(items::get)
                    .toList();
        case Listed(List<Long> records) ->
            items.stream().filter(item -> records.contains(record.applyAsLong(item))).toList();
      };
    }

    /** The lowest records. */
    record First(int count) implements Choice {}

    /** Records at random. */
    record Sample(int count) implements Choice {}

    /** These records, as far as they exist. */
    record Listed(List<Long> records) implements Choice {}
  }

  /** {@code records} has the record index of each row. */
  public record Rows(List<Long> records, List<Node> rows) {
    public static final Rows NONE = new Rows(List.of(), List.of());
  }

  /**
   * The files that have rows of a range of records. If two have the same record, the first counts.
   */
  public record Shard(RecordRange range, List<Node.Mapping> parts) {
    Node write() {
      return Node.Mapping.EMPTY
          .with("start", Node.of(range.startIndex()))
          .with("count", Node.of(range.length()))
          .with("parts", Node.of(parts, part -> part));
    }
  }

  public Rows read(List<Shard> shards, Choice choice) throws RunnerException {
    Node.Mapping request = Node.Mapping.EMPTY.with("shards", Node.of(shards, Shard::write));
    Node reply =
        ask(
            "show",
            switch (choice) {
              case Choice.First(int count) -> request.with("first", Node.of(count));
              case Choice.Sample(int count) -> request.with("sample", Node.of(count));
              case Choice.Listed(List<Long> records) ->
                  request.with("listed", Node.of(records, record -> Node.of((long) record)));
            });
    return new Rows(
        Json.items(reply.get("records")).stream().map(Json::number).toList(),
        Json.items(reply.get("rows")));
  }

  /**
   * Reads batches whole. For each list of them, the reply has the `files` that are intact, and
   * their `records`.
   */
  List<Node> survey(List<Shard> shards) throws RunnerException {
    return shards.isEmpty()
        ? List.of()
        : Json.items(
            ask("survey", Node.Mapping.EMPTY.with("shards", Node.of(shards, Shard::write)))
                .get("shards"));
  }

  private Node ask(String command, Node request) throws RunnerException {
    Node reply = new Worker(host, Path.of(python.text())).follow(command, request, _ -> {});
    if (reply.string("fault") != null) {
      throw RunnerException.of(Code.ROWS_ABSENT, "{}", String.valueOf(reply.string("fault")))
          .help("{}", String.valueOf(reply.string("help")));
    }
    return reply;
  }
}
