package dev.plumbline.pace;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/**
 * One alias's requests, as workers report them. The first two fields are the present state, and the
 * others count what has happened since the last report.
 *
 * @param held requests that are ready, and wait in the worker for the limit to admit them
 * @param answerMillis the time that these answers took, added up
 * @param refusals replies with status 429
 */
public record Traffic(
    long open,
    long held,
    long answers,
    long tokens,
    long answerMillis,
    long refusals,
    long timeouts) {
  public static final Traffic NONE = new Traffic(0, 0, 0, 0, 0, 0, 0);

  public static final Shape<Traffic> SHAPE =
      Shapes.object(f ->
          new Traffic(
              f.key("open", Shapes.LONG_INDEX, Traffic::open).required(),
              f.key("held", Shapes.LONG_INDEX, Traffic::held).required(),
              f.key("answers", Shapes.LONG_INDEX, Traffic::answers).orElse(0L),
              f.key("tokens", Shapes.LONG_INDEX, Traffic::tokens).orElse(0L),
              f.key("answer_millis", Shapes.LONG_INDEX, Traffic::answerMillis).orElse(0L),
              f.key("refusals", Shapes.LONG_INDEX, Traffic::refusals).orElse(0L),
              f.key("timeouts", Shapes.LONG_INDEX, Traffic::timeouts).orElse(0L)));

  Traffic plus(Traffic more) {
    return new Traffic(
        open + more.open,
        held + more.held,
        answers + more.answers,
        tokens + more.tokens,
        answerMillis + more.answerMillis,
        refusals + more.refusals,
        timeouts + more.timeouts);
  }

  Traffic state() {
    return new Traffic(open, held, 0, 0, 0, 0, 0);
  }

  Traffic counts() {
    return new Traffic(0, 0, answers, tokens, answerMillis, refusals, timeouts);
  }
}
