package dev.plumbline.config;

import static dev.plumbline.config.Coercions.BOOLEAN;
import static dev.plumbline.config.Coercions.COUNT;
import static dev.plumbline.config.Coercions.INDEX;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** Data Designer's run settings: a run file's {@code run_config}, with every default filled in. */
public record EngineSettings(
    boolean disableEarlyShutdown,
    double shutdownErrorRate,
    int shutdownErrorWindow,
    int bufferSize,
    int maxConcurrentRowGroups,
    int maxInFlightTasks,
    int nonInferenceMaxParallelWorkers,
    int maxConversationRestarts,
    int maxConversationCorrectionSteps,
    boolean asyncTrace,
    boolean writeSchedulerEvents,
    boolean preserveDroppedColumns,
    double progressInterval,
    @Nullable Integer otelMetricsPort,
    Jinja jinjaRenderingEngine,
    @Nullable RequestAdmission requestAdmission) {

  /** The engine that renders prompts. */
  public enum Jinja {
    NATIVE,
    SECURE
  }

  private static final Shape<Double> RATE =
      Coercions.real("a number from 0 to 1", 0.5, rate -> rate >= 0 && rate <= 1);
  private static final Shape<Double> SECONDS =
      Coercions.real("a number above 0", 5, time -> time > 0);
  private static final Shape<Integer> PORT = Coercions.integer(Shapes.integer(1, 65_535));

  static final Shape<EngineSettings> AUTHORED =
      Shapes.object(f -> {
        f.refuse("display_tui", "remove it: a batch job has no terminal");
        return declare(f);
      });

  /** As the plan states them. */
  public static final Shape<EngineSettings> EFFECTIVE =
      Shapes.object(f -> {
        f.constant("display_tui", Shapes.BOOLEAN, "Always false.");
        return declare(f);
      });

  private static EngineSettings declare(Fields<EngineSettings> f) {
    boolean tunesShutdown = f.has("shutdown_error_rate") || f.has("shutdown_error_window");
    boolean mentionsShutdown = tunesShutdown || f.has("disable_early_shutdown");
    return new EngineSettings(
        f.key("disable_early_shutdown", BOOLEAN, EngineSettings::disableEarlyShutdown)
            .doc(
                "Continue no matter how many rows fail. Defaults to false if the error rate or window is set.")
            .orElse(!tunesShutdown),
        f.key("shutdown_error_rate", RATE, EngineSettings::shutdownErrorRate)
            .doc(
                "The failure rate that stops a job. Defaults to 0.5 if `disable_early_shutdown` or the window is set.")
            .orElse(mentionsShutdown ? 0.5 : 1.0),
        f.key("shutdown_error_window", COUNT, EngineSettings::shutdownErrorWindow)
            .doc("The number of records that must finish before the failure rate is checked.")
            .orElse(10),
        f.key("buffer_size", COUNT, EngineSettings::bufferSize)
            .doc(
                "The maximum rows in one saved batch. Also the batch size for steps that process whole batches.")
            .orElse(16_384),
        f.key("max_concurrent_row_groups", COUNT, EngineSettings::maxConcurrentRowGroups)
            .doc("The number of batches in progress at once, if a step processes whole batches.")
            .orElse(3),
        f.key("max_in_flight_tasks", COUNT, EngineSettings::maxInFlightTasks)
            .doc(
                "The maximum records in progress at once, if no step processes whole batches. It applies only if you set it.")
            .orElse(1024),
        f.key(
                "non_inference_max_parallel_workers",
                COUNT,
                EngineSettings::nonInferenceMaxParallelWorkers)
            .doc("Has no effect.")
            .orElse(4),
        f.key("max_conversation_restarts", INDEX, EngineSettings::maxConversationRestarts)
            .doc("How many times to restart a conversation after an answer that cannot be parsed.")
            .orElse(0),
        f.key(
                "max_conversation_correction_steps",
                INDEX,
                EngineSettings::maxConversationCorrectionSteps)
            .doc("How many corrections to ask the model for before a restart.")
            .orElse(0),
        f.key("async_trace", BOOLEAN, EngineSettings::asyncTrace)
            .doc("Has no effect.")
            .orElse(false),
        f.key("write_scheduler_events", BOOLEAN, EngineSettings::writeSchedulerEvents)
            .doc("Has no effect.")
            .orElse(false),
        f.key("preserve_dropped_columns", BOOLEAN, EngineSettings::preserveDroppedColumns)
            .doc("Keep the columns marked `drop` in files of their own.")
            .orElse(true),
        f.key("progress_interval", SECONDS, EngineSettings::progressInterval)
            .doc("Has no effect.")
            .orElse(5.0),
        f.key("otel_metrics_port", PORT, EngineSettings::otelMetricsPort)
            .doc("The port for OpenTelemetry metrics, on the first node.")
            .orNull(),
        f.key(
                "jinja_rendering_engine",
                Shapes.choice(Jinja.values()),
                EngineSettings::jinjaRenderingEngine)
            .doc("The engine that renders prompts.")
            .orElse(Jinja.SECURE),
        f.key("request_admission", RequestAdmission.SHAPE, EngineSettings::requestAdmission)
            .doc(
                "Lets Data Designer's own throttle adapt the requests to status 429. The job then has one worker.")
            .orNull());
  }
}
