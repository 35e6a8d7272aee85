package dev.plumbline.runner.scheduler.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.state.SchedulerObservation;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmTextTest {
  @Test
  void expandsTheRowThatPendingTasksShare() {
    assertThat(
            SlurmText.queue(
                "8|1,3,6-10:2%2|PENDING||JobArrayTaskLimit|a|b\n9|N/A|RUNNING|n[1-2]|None|w\n8|0|PENDING||launch failed requeued held|a|b\n"))
        .extracting(each -> each.job() + " " + each.state() + " " + each.name())
        .containsExactly(
            "8_1 PENDING a|b",
            "8_3 PENDING a|b",
            "8_6 PENDING a|b",
            "8_8 PENDING a|b",
            "8_10 PENDING a|b",
            "9 RUNNING w",
            "8_0 REQUEUED a|b");
    assertThat(SlurmText.ranges(List.of(0, 1, 2, 5, 7, 8))).isEqualTo("0-2,5,7-8");
  }

  @Test
  void takesOnlyEndingsFromAccounting() {
    assertThat(
            SlurmText.history(
                "8_[1,3]|CANCELLED by 0|None assigned|a\n8_2|RUNNING|n1|a\n8_4|NODE_FAIL|n2|a\n"))
        .extracting(each -> each.job() + " " + each.state() + " " + each.node())
        .containsExactly("8_1 CANCELLED null", "8_3 CANCELLED null", "8_4 NODE_FAILED n2");
  }

  @ParameterizedTest
  @CsvSource({
    "PENDING RESV_DEL_HOLD, PENDING",
    "RUNNING COMPLETING CONFIGURING RESIZING SIGNALING STAGE_OUT STOPPED SUSPENDED POWER_UP_NODE, RUNNING",
    "REQUEUED REQUEUE_FED REQUEUE_HOLD SPECIAL_EXIT EXPEDITING, REQUEUED",
    "COMPLETED, COMPLETED",
    "CANCELLED REVOKED, CANCELLED",
    "FAILED DEADLINE, FAILED",
    "TIMEOUT, TIMED_OUT",
    "NODE_FAIL BOOT_FAIL, NODE_FAILED",
    "PREEMPTED, PREEMPTED",
    "OUT_OF_MEMORY, OUT_OF_MEMORY"
  })
  void everyDocumentedStateHasAMeaning(String words, SchedulerObservation.State meaning) {
    assertThat(Stream.of(words.split(" ", -1)).map(SlurmText::state)).containsOnly(meaning);
  }

  @Test
  void readsAddressesAndPreemption() {
    assertThat(
            SlurmText.addresses(
                "NodeName=n1 Arch=x86_64 Gres=gpu:h100:8 NodeAddr=n1-ib NodeHostName=n1 Version=22.05.8\n"))
        .isEqualTo(Map.of("n1", "n1-ib"));
    assertThat(
            SlurmText.isPreempted(
                "JobId=1 Deadline=N/A PreemptEligibleTime=2026-01-01T10:00:00 PreemptTime=2026-01-01T10:05:00 SuspendTime=None"))
        .isTrue();
    assertThat(
            SlurmText.isPreempted(
                "JobId=1 PreemptEligibleTime=2026-01-01T10:00:00 PreemptTime=None Comment=PreemptTime=1"))
        .isFalse();
  }
}
