# Four short trials of run.yaml, to choose its settings for ten million rows.
schema_version: 1
name: sizing
base_run: run.yaml
model_aliases: [writer]
concurrency_values: [64, 256]
deployment_cases:
  - name: narrow
    deployments:
      writer: {nodes: 1, tensor_parallel: 4}
  - name: wide
    deployments:
      writer: {nodes: 2, tensor_parallel: 8}
analysis:
  target_total_records: 10000000
  target_runtime: 4h
