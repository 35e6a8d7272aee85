package dev.plumbline.joins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.document.Node;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.Recorded;
import dev.plumbline.testing.StateFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AttachmentRulesTest {
  private static final Sha256 DIGEST = Sha256.of(new byte[] {1});
  private static final DataFile IMAGE =
      new DataFile(new RelativePath("images/a/1.png"), DIGEST, 1, 0);
  private static final Recorded<AttachmentList> LIST =
      record(new AttachmentList(List.of(IMAGE), List.of()));
  private static final Recorded<CandidateOutputManifest> PLAIN =
      StateFixture.HEALTHY.chain().candidate();
  private static final Recorded<CandidateOutputManifest> CANDIDATE =
      CandidateOutputManifest.FORMAT
          .read(
              StateFixture.HEALTHY
                  .with("/candidate/attachments_sha256", Node.of(LIST.digest().hex()))
                  .source("candidate"))
          .orElseThrow();
  private static final AbsolutePath PATH =
      CANDIDATE
          .value()
          .filePaths()
          .getFirst()
          .parent()
          .orElseThrow()
          .resolve("attachments/images/a/1.png");

  @Test
  void eachFileIsAsItIsListed() {
    assertThat(errors(CANDIDATE, LIST, Map.of(PATH, image(DIGEST)))).isEmpty();
    assertThat(errors(CANDIDATE, LIST, Map.of(PATH, image(LIST.digest()))))
        .containsExactly(Code.FILE_DIGEST);
    assertThat(errors(CANDIDATE, LIST, Map.of())).containsExactly(Code.FILE_DIGEST);
  }

  @Test
  void theListIsTheOneThatTheCandidateCites() {
    assertThat(errors(PLAIN, null, Map.of())).isEmpty();
    assertThat(errors(CANDIDATE, record(AttachmentList.NONE), Map.of()))
        .containsExactly(Code.CANDIDATE_DIGEST);
    assertThat(errors(CANDIDATE, null, Map.of())).containsExactly(Code.CANDIDATE_DIGEST);
    assertThat(errors(PLAIN, LIST, Map.of())).containsExactly(Code.CANDIDATE_DIGEST);
  }

  @Test
  void aProofHasTheListOfItsChain() {
    Chain chain = StateFixture.HEALTHY.chain();
    Chain attached =
        new Chain(chain.attempt(), chain.result(), CANDIDATE, chain.winner(), null, LIST, null);
    assertThat(new VerifiedWinner(StateFixture.PLAN, attached).attachments().files())
        .containsExactly(IMAGE);
    assertThat(new VerifiedWinner(StateFixture.PLAN, chain).attachments().isEmpty()).isTrue();
    assertThat(LIST.value().isEmpty()).isFalse();
    assertThat(new AttachmentList(List.of(), List.of("distinct")).isEmpty()).isFalse();
  }

  private static List<Code> errors(
      Recorded<CandidateOutputManifest> candidate,
      Recorded<AttachmentList> list,
      Map<AbsolutePath, FileFacts> files) {
    Disagreements found = new Disagreements();
    new JoinRules(StateFixture.PLAN, found).attachments(candidate, list, files);
    return found.diagnostics().stream().map(Diagnostic::code).toList();
  }

  private static FileFacts image(Sha256 digest) {
    return new FileFacts.Regular("1.png", 1, digest, new FileFacts.NoFooter("it is an image"));
  }

  private static Recorded<AttachmentList> record(AttachmentList list) {
    return AttachmentList.FORMAT.record(AttachmentList.FILE, list).orElseThrow();
  }
}
