package dev.plumbline.contracts;

/** Where things lie in one run's folder. */
public record RunFolder(AbsolutePath root) {
  public AbsolutePath authoredConfig() {
    return root.resolve("authored-config.json");
  }

  public AbsolutePath builderConfig() {
    return root.resolve("builder-config.json");
  }

  public AbsolutePath dependencyLock() {
    return root.resolve("dependency-lock.json");
  }

  public AbsolutePath input(String name) {
    return root.resolve("inputs/" + name);
  }

  public AbsolutePath wheel(String name) {
    return root.resolve("dependencies/" + name);
  }

  public AbsolutePath mergeOutput() {
    return root.resolve("merge-output");
  }

  public ResumeWorkspace resumeWorkspace(ShardId shard) {
    return new ResumeWorkspace(inShard(shard, "dataset"));
  }

  public AbsolutePath inputPartition(ShardId shard) {
    return inShard(shard, "input-partition.json");
  }

  private AbsolutePath inShard(ShardId shard, String name) {
    return new AbsolutePath(root.text() + "/shards/" + shard.text() + "/" + name);
  }
}
