package dev.plumbline.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.plan.StoredPlan;

/**
 * The names of a run's jobs. Each submission has a globally unique name. So the name can find a job
 * whose id was never recorded, and can distinguish that job from an old job with the same id.
 */
public record JobNames(String prefix) {
  public static JobNames of(StoredPlan plan, Timestamp createdAt) {
    String token =
        Sha256.of((plan.digest() + " " + createdAt).getBytes(UTF_8)).hex().substring(0, 10);
    return new JobNames(plan.plan().submission().jobName() + "-" + token + "-");
  }

  public String submission(int number) {
    return prefix + number;
  }

  public String watcher() {
    return prefix + "watch";
  }
}
