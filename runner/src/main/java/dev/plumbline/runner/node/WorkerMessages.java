package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Usage;
import dev.plumbline.runner.system.Json;
import dev.plumbline.shape.Shape;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts between the dispatcher's orders and events and the worker's JSON messages. */
final class WorkerMessages {
  private WorkerMessages() {}

  /** Empty for a message that is not for the dispatcher. */
  static Optional<Event> event(Node message, Logs logs) {
    return Optional.ofNullable(
        switch (kind(message)) {
          case "ready" ->
              new Event.Ready(
                  ranges(message.get("missing")),
                  message.get("takes_batches") instanceof Node.Bool bool && bool.value());
          case "made" ->
              new Event.Made(
                  Json.items(message.get("records")).stream().map(Json::number).toList());
          case "saved" -> new Event.Saved(Json.number(message.get("rows")));
          case "failed" -> {
            RecordFailure failure =
                bind(RecordFailure.SHAPE, ((Node.Mapping) message).without("event"));
            yield new Event.Failed(
                failure.withMessage(Words.fill("{}", logs.scrub(failure.message()))));
          }
          default -> null;
        });
  }

  static String kind(Node message) {
    return requireNonNullElse(message.string("event"), "");
  }

  static Usage usage(Node message) {
    return bind(Usage.SHAPE, requireNonNull(message.get("usage")));
  }

  static Node make(List<Long> records) {
    return order("make").with("records", Node.of(records, record -> Node.of((long) record)));
  }

  static Node retry(long record, Order.Scope scope) {
    return order("retry").with("record", Node.of(record)).with("scope", Words.of(scope));
  }

  static Node drop(long record) {
    return order("drop").with("record", Node.of(record));
  }

  static Node finish(List<RecordRange> missing) {
    return order("finish")
        .with(
            "missing",
            Node.of(
                missing,
                range ->
                    Node.of(
                        List.of(range.startIndex(), range.endIndexExclusive()),
                        end -> Node.of((long) end))));
  }

  private static Node.Mapping order(String name) {
    return Node.Mapping.EMPTY.with("order", name);
  }

  private static List<RecordRange> ranges(@Nullable Node list) {
    return Json.items(list).stream()
        .map(Json::items)
        .map(ends -> new RecordRange(Json.number(ends.getFirst()), Json.number(ends.getLast())))
        .toList();
  }

  private static <T> T bind(Shape<T> shape, Node value) {
    return Json.bind(shape, Canonical.COMPACT.bytes(value)).orElseThrow();
  }
}
