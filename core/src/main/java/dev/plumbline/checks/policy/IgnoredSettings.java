package dev.plumbline.checks.policy;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import java.util.List;

/** Warns of Data Designer's settings that a job does not use. */
public final class IgnoredSettings {
  private static final List<String> RUN_CONFIG =
      List.of(
          "non_inference_max_parallel_workers",
          "async_trace",
          "write_scheduler_events",
          "progress_interval");

  private IgnoredSettings() {}

  public static void check(Intent intent, Findings findings) {
    for (String key : RUN_CONFIG) {
      Place place = intent.invocation().at("run_config", key);
      if (place.isSet()) {
        findings
            .report(
                Code.SETTING_IGNORED,
                place,
                "`{}` is ignored, since a job does not use Data Designer's scheduler",
                key)
            .atKey()
            .help("remove it");
      }
    }
    Place profilers =
        intent.builder() == null ? Place.nowhere() : intent.builder().body().at("profilers");
    if (!profilers.items().isEmpty()) {
      findings
          .report(
              Code.SETTING_IGNORED,
              profilers,
              "`profilers` are ignored, since a job makes only the rows")
          .atKey()
          .given(profilers)
          .help("remove them, and analyse the finished dataset");
    }
  }
}
