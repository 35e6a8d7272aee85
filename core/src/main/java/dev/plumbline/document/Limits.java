package dev.plumbline.document;

/**
 * How large a file may be. The limits keep the time and memory needed to reject any input small.
 *
 * @param nodes keys and values, after YAML aliases are expanded
 */
public record Limits(int bytes, int nodes) {
  /** For files that the user writes, and for state records. */
  public static final Limits FILE = new Limits(16 << 20, 1_000_000);

  /** For a plan, whose shards are compared one at a time and so count as one node. */
  public static final Limits PLAN = new Limits(2000 << 20, 8_000_000);

  public static final int DEPTH = 200;

  /** The characters that YAML aliases may expand to. */
  public static final int EXPANDED_TEXT = 64 << 20;

  /** Python, which reads the builder in the job, refuses longer integers. */
  public static final int DIGITS = 4300;
}
