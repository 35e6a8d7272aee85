package dev.plumbline.journal;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.plan.Addresses;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a journal entry decides. A submission and a merge have an {@link Outcome}; a user's request
 * needs none.
 */
public sealed interface Decision {
  Shape<Decision> SHAPE =
      Shapes.tagged(
          "kind",
          "restore the file from a copy",
          List.of(
              Variant.of(Submit.class, Submit.SHAPE, "submit"),
              Variant.of(Merge.class, bare("merge", new Merge()), "merge"),
              Variant.of(Cancel.class, bare("cancel", new Cancel()), "cancel"),
              Variant.of(Continue.class, Continue.SHAPE, "continue"),
              Variant.of(Connect.class, Connect.SHAPE, "connect")));

  /** Identifies an attempt by its shard's index and its own ordinal. */
  record AttemptRef(int shard, int ordinal) {
    static final Shape<AttemptRef> SHAPE =
        Shapes.object(f ->
            new AttemptRef(
                f.key("shard", Shapes.INDEX, AttemptRef::shard).required(),
                f.key("ordinal", Shapes.COUNT, AttemptRef::ordinal).required()));

    public RelativePath folder() {
      return RunFolder.of(ShardId.of(shard), ordinal);
    }
  }

  /**
   * One array of jobs.
   *
   * @param throttle the maximum number of these jobs that run at once
   * @param after the jobs that must have ended first
   * @param avoid the nodes to exclude
   */
  record Submit(
      List<AttemptRef> attempts, @Nullable Integer throttle, List<Long> after, List<String> avoid)
      implements Decision {
    static final Shape<Submit> SHAPE =
        Shapes.object(f -> {
          f.constant("kind", Shapes.word("submit"), "");
          return new Submit(
              f.key("attempts", Shapes.nonEmptyList(AttemptRef.SHAPE), Submit::attempts).required(),
              f.key("throttle", Shapes.COUNT, Submit::throttle).orNull(),
              f.key("after", Shapes.list(Shapes.LONG_COUNT), Submit::after).required(),
              f.key("avoid", Shapes.list(Format.WORD), Submit::avoid).required());
        });

    /** An array contains either first attempts or retries, never both. */
    public boolean isRetry() {
      return attempts.getFirst().ordinal > 1;
    }
  }

  /** The dataset is to be merged. */
  record Merge() implements Decision {}

  /** The user has stopped the run. */
  record Cancel() implements Decision {}

  /**
   * The user wants to continue these shards (all shards if the list is empty), with their attempt
   * counts reset.
   */
  record Continue(List<Integer> shards) implements Decision {
    static final Shape<Continue> SHAPE =
        Shapes.object(f -> {
          f.constant("kind", Shapes.word("continue"), "");
          return new Continue(
              f.key("shards", Shapes.list(Shapes.INDEX), Continue::shards).required());
        });
  }

  /** From now on, the jobs use the external servers at these addresses. */
  record Connect(Addresses addresses) implements Decision {
    static final Shape<Connect> SHAPE =
        Shapes.object(f -> {
          f.constant("kind", Shapes.word("connect"), "");
          return new Connect(f.key("urls", Addresses.SHAPE, Connect::addresses).required());
        });
  }

  private static <T> Shape<T> bare(String kind, T only) {
    return Shapes.object(f -> {
      f.constant("kind", Shapes.word(kind), "");
      return only;
    });
  }
}
