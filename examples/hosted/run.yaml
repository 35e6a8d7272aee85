# A hosted model needs no deployment, so each job is one CPU node.
schema_version: 1
name: hosted
builder:
  inline:
    model_configs:
      - {alias: writer, model: example-org/writer, provider: example}
    columns:
      - {name: greeting, column_type: llm-text, model_alias: writer, prompt: Say hello.}
invocation:
  num_records: 1000
  dataset_name: greetings
  model_concurrency: auto
client:
  cpus: 4
submission:
  partition: cpu
  memory: 16G
output:
  root: /store/datasets/greetings
  format: jsonl
