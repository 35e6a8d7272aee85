schema_version: 1
name: questions
builder:
  source: builder.yaml
invocation:
  num_records: 1000
  dataset_name: questions
  model_concurrency: auto
deployments:
  - model_alias: writer
    model: org/writer
    topology:
      tensor_parallel: 4
    server:
      type: vllm
      image: {name: vllm}
