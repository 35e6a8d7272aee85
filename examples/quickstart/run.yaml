# 1,000 rows in two shards, on this machine. It needs no cluster, GPU or key.
schema_version: 1
name: quickstart
builder:
  source: builder.yaml
invocation:
  num_records: 1000
  dataset_name: questions
client:
  cpus: 1
array_tasks:
  count: 2
output:
  layout: hub
