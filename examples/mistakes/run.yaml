# A run file with four mistakes, for `plumb check --offline` to find.
schema_version: 1
name: greetings
builder:
  inline:
    model_configs:
      - {alias: writer, model: writer, provider: local}
    columns:
      - {name: greeting, column_type: llm-text, model_alias: writter, prompt: Say hello.}
invocation:
  num_record: 1000
  dataset_name: greetings
deployments:
  - model_alias: writer
    model: /store/models/writer-70b
    server:
      type: vllm
      image: {name: vllm}
    topology:
      tensor_parallel: 3
submission:
  time_limit: 2h
