package dev.plumbline.state;

import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.shape.Fields;
import java.util.function.Function;

/** Which attempt a record is about. */
public record AttemptKey(RunId runId, ShardId shardId, AttemptId attemptId) {
  static <R> AttemptKey declare(Fields<R> f, Function<R, AttemptKey> in) {
    return new AttemptKey(
        f.key("run_id", RunId.SHAPE, in.andThen(AttemptKey::runId)).required(),
        f.key("shard_id", ShardId.SHAPE, in.andThen(AttemptKey::shardId)).required(),
        f.key("attempt_id", AttemptId.SHAPE, in.andThen(AttemptKey::attemptId)).required());
  }
}
