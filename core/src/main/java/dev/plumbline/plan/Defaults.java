package dev.plumbline.plan;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.ModelConcurrency;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of an invocation that its run file has left to the defaults. Their values are not part
 * of the run id, so a release can improve a default, and an unchanged run file still finds its run.
 *
 * @param autoAliases the aliases whose concurrency is {@code auto} by default
 */
public record Defaults(boolean resume, boolean cutAnswers, List<String> autoAliases) {
  public static final Defaults NONE = new Defaults(false, false, List.of());

  static final Shape<Defaults> SHAPE =
      Shapes.object(f ->
          new Defaults(
              f.key("resume", Shapes.BOOLEAN, Defaults::resume).required(),
              f.key("cut_answers", Shapes.BOOLEAN, Defaults::cutAnswers).required(),
              f.key("model_concurrency", Shapes.list(Format.STRING), Defaults::autoAliases)
                  .doc("The aliases.")
                  .required()));

  /** Gives these keys the defaults of this release. */
  public Invocation fill(Invocation invocation) {
    Map<String, ModelConcurrency.Requests> requests =
        new LinkedHashMap<>(invocation.concurrency().listed());
    autoAliases.forEach(alias -> requests.put(alias, ModelConcurrency.Word.AUTO));
    return with(invocation, ResumeMode.IF_POSSIBLE, CutAnswers.RETRY, requests);
  }

  /**
   * Gives these keys the defaults of data-designer-slurm, which are also those of release 0.1.0.
   */
  public Invocation clear(Invocation invocation) {
    Map<String, ModelConcurrency.Requests> requests =
        new LinkedHashMap<>(invocation.concurrency().listed());
    autoAliases.forEach(requests::remove);
    return with(invocation, ResumeMode.NEVER, null, requests);
  }

  private Invocation with(
      Invocation invocation,
      ResumeMode mode,
      @Nullable CutAnswers cut,
      Map<String, ModelConcurrency.Requests> requests) {
    return invocation.with(
        resume ? mode : invocation.resume(),
        autoAliases.isEmpty()
            ? invocation.concurrency()
            : new ModelConcurrency.ByAlias(Collections.unmodifiableMap(requests)),
        cutAnswers ? cut : invocation.cutAnswers());
  }
}
