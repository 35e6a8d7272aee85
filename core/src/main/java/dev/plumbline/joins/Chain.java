package dev.plumbline.joins;

import dev.plumbline.contracts.Reject;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.state.ShardWinner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records that lead from an attempt to a winner. The attempt identifies the shard.
 *
 * @param rejects the reject list that the candidate refers to, if any
 * @param attachments likewise, its list of attachments
 * @param leftOut likewise, its list of the records that are filtered or not needed
 */
public record Chain(
    Recorded<AttemptManifest> attempt,
    Recorded<ClientResult> result,
    Recorded<CandidateOutputManifest> candidate,
    Recorded<ShardWinner> winner,
    @Nullable Recorded<RejectManifest> rejects,
    @Nullable Recorded<AttachmentList> attachments,
    @Nullable Recorded<LeftOut> leftOut) {
  List<Reject> rejected() {
    return rejects == null ? List.of() : rejects.value().rejects();
  }

  AttachmentList attached() {
    return attachments == null ? AttachmentList.NONE : attachments.value();
  }
}
