package dev.plumbline.runner.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.joins.Chain;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.joins.WinnerJoin;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.files.Winners;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WinnersTest {
  private static final Path EXAMPLE = Path.of("../examples/finished-run");
  private static final String SHARD = "shards/shard-00000/";
  private static final String ATTEMPT = SHARD + "attempts/attempt-0001/";

  @TempDir Path run;

  @Test
  void winnerFollowsItsVerdict() throws IOException {
    Files.createDirectories(run.resolve(ATTEMPT));

    assertThat(Winners.publish(run, proof())).isTrue();
    assertThat(Winners.publish(run, proof())).as("the same again").isTrue();
    assertThat(run.resolve(ATTEMPT + "verdict.json"))
        .hasSameBinaryContentAs(EXAMPLE.resolve(ATTEMPT + "attempt.json"));
    assertThat(run.resolve(SHARD + "winner.json"))
        .hasSameBinaryContentAs(EXAMPLE.resolve(SHARD + "winner.json"));
  }

  @Test
  void attemptThatWasDeclaredDeadAfterItsProofCannotWin() throws IOException {
    VerifiedWinner proof = proof();
    Files.writeString(
        Files.createDirectories(run.resolve(ATTEMPT)).resolve("verdict.json"), "another's verdict");

    assertThat(Winners.publish(run, proof)).isFalse();
    assertThat(run.resolve(SHARD + "winner.json")).doesNotExist();
  }

  private static VerifiedWinner proof() throws IOException {
    StoredPlan plan = PlanReader.read(source("resolved-plan.json")).orElseThrow();
    Chain chain =
        new Chain(
            read(AttemptManifest.FORMAT, ATTEMPT + "attempt.json"),
            read(ClientResult.FORMAT, ATTEMPT + "client-result.json"),
            read(CandidateOutputManifest.FORMAT, ATTEMPT + "output-manifest.json"),
            read(ShardWinner.FORMAT, SHARD + "winner.json"));
    Map<AbsolutePath, FileFacts> files = new HashMap<>();
    for (AbsolutePath path : chain.candidate().value().filePaths()) {
      files.put(
          path,
          DataFiles.inspect(
              EXAMPLE.resolve(plan.folder().relativize(path).orElseThrow().text()),
              path.text(),
              _ -> {}));
    }
    return WinnerJoin.verify(
            plan,
            read(ShardManifest.FORMAT, SHARD + "shard.json"),
            List.of(chain.attempt()),
            chain,
            files)
        .orElseThrow();
  }

  private static <T> Recorded<T> read(RecordFormat<T> format, String file) throws IOException {
    return format.read(source(file)).orElseThrow();
  }

  private static Source source(String file) throws IOException {
    return new Source(file, Files.readAllBytes(EXAMPLE.resolve(file)));
  }
}
