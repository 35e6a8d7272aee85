# yaml-language-server: $schema=run.schema.json
schema_version: 1
name: starter
builder:
  source: builder.yaml # The columns.
invocation:
  num_records: 1000
  dataset_name: starter
  resume: if_possible # A retry keeps the batches that are finished.
  run_config:
    buffer_size: 256 # Rows in a batch, and so the most that a retry does again.
client:
  cpus: 2
array_tasks:
  count: 2 # Shards, one job each.
  split: even
submission:
  time_limit: "00:30:00" # For each job.

# To serve the builder's model `writer` in each job:
# deployments:
#   - model_alias: writer
#     model: Qwen/Qwen2.5-7B-Instruct # Or a folder.
#     server:
#       type: vllm
#       image: {name: vllm} # From `plumb image add`. Leave it out with `container_runtime: none`.
#       extra_args: [--max-model-len=8192]
#     topology:
#       tensor_parallel: auto
