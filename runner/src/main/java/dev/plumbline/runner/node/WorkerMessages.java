package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Usage;
import dev.plumbline.pace.Governor;
import dev.plumbline.pace.Traffic;
import dev.plumbline.reuse.Ranges;
import dev.plumbline.runner.system.Json;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Converts between the orders and events of the core and the workers' JSON messages. */
final class WorkerMessages {
  private static final Shape<Map<String, Long>> SHARES =
      Shapes.map(Format.STRING, Shapes.LONG_INDEX);
  private static final Shape<Governor.Report> REPORT =
      Shapes.object(f ->
          new Governor.Report(
              f.key("cpu_millis", Shapes.LONG_INDEX, Governor.Report::cpuMillis).required(),
              f.key("row_bytes", Shapes.LONG_INDEX, Governor.Report::rowBytes).required(),
              f.key("traffic", Shapes.map(Format.STRING, Traffic.SHAPE), Governor.Report::traffic)
                  .required(),
              f.key("shares", SHARES, Governor.Report::shares).required()));

  private static final Shape<List<Judged>> JUDGED =
      Shapes.list(
          Shapes.object(f ->
              new Judged(
                  f.key("alias", Format.STRING, Judged::alias).required(),
                  f.key("replica", Shapes.INDEX, Judged::replica).required(),
                  f.key("good", Shapes.LONG_INDEX, Judged::good).required(),
                  f.key("bad", Shapes.LONG_INDEX, Judged::bad).required())));

  /** The answers of one replica. A bad one was unusable or repeated. */
  record Judged(String alias, int replica, long good, long bad) {}

  private WorkerMessages() {}

  static List<Judged> judged(Workers.Message message) {
    return bind(JUDGED, requireNonNull(message.body().get("replicas")));
  }

  /** Empty for a message that is not for the dispatcher. */
  static Optional<Event> event(Workers.Message message, Logs logs) {
    Node body = message.body();
    int worker = message.worker();
    return Optional.ofNullable(
        switch (kind(message)) {
          case "surveyed" ->
              new Event.Surveyed(
                  Json.ranges(body.get("missing")),
                  Json.isTrue(body.get("takes_batches")),
                  Json.isTrue(body.get("is_divisible")));
          case "ready" -> new Event.Ready(worker);
          case "made" ->
              new Event.Made(
                  worker, Json.items(body.get("records")).stream().map(Json::number).toList());
          case "saved" -> new Event.Saved(worker, Json.number(body.get("rows")));
          case "failed" -> {
            RecordFailure failure =
                bind(RecordFailure.SHAPE, ((Node.Mapping) body).without("event"));
            yield new Event.Failed(
                worker, failure.withMessage(Words.fill("{}", logs.scrub(failure.message()))));
          }
          default -> null;
        });
  }

  static String kind(Workers.Message message) {
    return requireNonNullElse(message.body().string("event"), "");
  }

  static Usage usage(Workers.Message message) {
    return bind(Usage.SHAPE, requireNonNull(message.body().get("usage")));
  }

  static Governor.Report report(Workers.Message message) {
    return bind(REPORT, requireNonNull(message.body().get("pace")));
  }

  static Node start(Order.Start start, Node.Mapping shard) {
    return shard
        .with("name", "worker-" + start.worker())
        .with("surveys", Node.of(start.equals(Order.Start.FIRST)));
  }

  static Node limit(Map<String, Long> shares) {
    return order("limit").with("shares", SHARES.write(shares));
  }

  static Node make(Order.Make make) {
    return order("make").with("records", Node.of(make.records(), record -> Node.of((long) record)));
  }

  static Node retry(Order.Retry retry) {
    return order("retry")
        .with("record", Node.of(retry.record()))
        .with("scope", Words.of(retry.scope()))
        .with("sound", retry.sound() == null ? Node.Null.VALUE : Node.of((long) retry.sound()));
  }

  static Node drop(Order.Drop drop) {
    return order("drop").with("record", Node.of(drop.record()));
  }

  static Node save() {
    return order("save");
  }

  static Node finish(Order.Finish finish) {
    return order("finish")
        .with("missing", Ranges.write(finish.missing()))
        .with("is_complete", Node.of(finish.shortfall() == null));
  }

  private static Node.Mapping order(String name) {
    return Node.Mapping.EMPTY.with("order", name);
  }

  private static <T> T bind(Shape<T> shape, Node value) {
    return Json.bind(shape, Canonical.COMPACT.bytes(value)).orElseThrow();
  }
}
