# yaml-language-server: $schema=run.schema.json
schema_version: 1
name: starter
builder:
  source: builder.yaml # The columns.
invocation:
  num_records: 1000
  dataset_name: starter
  max_rejected: 0.01 # The share of records that may fail permanently, and be left out.
client:
  cpus: 2
array_tasks:
  count: 2 # Shards, one job each.
  split: even
submission:
  time_limit: "00:30:00" # For each job.
output:
  layout: hub # The rows in data/, beside a dataset card.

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
