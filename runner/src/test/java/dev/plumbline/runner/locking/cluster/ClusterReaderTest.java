package dev.plumbline.runner.locking.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.plumbline.lock.Association;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.lock.Partition;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Forms that the test cluster cannot show. */
class ClusterReaderTest {
  @Test
  void readsMixedNodesAndPartitionsThatAreClosedToTheUser() {
    Cluster cluster =
        ClusterReader.of(
            Settings.ofConfig(
                "MaxArraySize = 40001\nSchedulerParameters = bf_continue,max_array_tasks=500\nEnforcePartLimits = ALL"),
            Settings.ofLines(
                """
                PartitionName=a AllowGroups=physics State=UP MaxTime=2-00:00:00 AllowAccounts=science
                PartitionName=b AllowGroups=ALL State=DRAIN MaxTime=UNLIMITED Default=YES
                """),
            Settings.ofLines(
                """
                NodeName=n1 Arch=aarch64 CPUTot=8 Gres=gpu:a100:2(S:0,1),tmpspace:no_consume:1K RealMemory=900 MemSpecLimit=100 Partitions=a,b Reason=set CPUTot=1
                NodeName=n2 CPUTot=4 Gres=(null) RealMemory=10 Partitions=b AvailableFeatures=old,ib
                """),
            Settings.ofLines("No reservations in the system"),
            new Accounting(
                "lab",
                List.of(new Association("lab", null, List.of(), null, List.of())),
                Map.of(),
                Map.of("lab", "science")),
            new ClusterReader.User("me", List.of("staff")));

    assertThat(cluster)
        .extracting(
            Cluster::arraySize, Cluster::defaultPartition, Cluster::enforces, Cluster::reservations)
        .containsExactly(500, "b", List.of(Cluster.Rule.ALL_PARTITIONS), List.of());
    assertThat(cluster.partitions().values())
        .extracting(
            Partition::closed,
            Partition::maxSeconds,
            each -> each.nodes().size(),
            each -> each.accounts().allowed())
        .containsExactly(
            tuple("AllowGroups=physics", 172_800L, 1, List.of("lab", "science")),
            tuple("State=DRAIN", null, 2, null));
    assertThat(cluster.partitions().get("a").nodes())
        .containsExactly(
            new NodeKind(
                1,
                8,
                800,
                "aarch64",
                List.of(),
                List.of(new Gres("gpu", "a100", 2), new Gres("tmpspace", null, 1024))));
  }

  @Test
  void readsLimitsInTheirUnits() {
    assertThat(
            Accounting.limits(
                new Settings(
                    Map.of("MaxTRES", "cpu=2K,mem=1.50T", "MaxWall", "00:30:00", "MaxJobs", ""))))
        .containsExactly(
            new Limit(Limit.Kind.MAX_WALL, null, 1800),
            new Limit(Limit.Kind.MAX_TRES_PER_JOB, "cpu", 2048),
            new Limit(Limit.Kind.MAX_TRES_PER_JOB, "mem", 1536 * 1024));
  }
}
