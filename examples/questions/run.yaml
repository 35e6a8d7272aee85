# One model writes questions and another grades them: 100,000 rows, in 8 jobs of 3 nodes.
schema_version: 1
name: questions
builder:
  source: builder.yaml
invocation:
  num_records: 100_000
  dataset_name: questions
  resume: if_possible
  model_concurrency: auto
  input_bindings:
    seed_path: /store/seeds/topics.parquet
deployments:
  - model_alias: writer
    model: /store/models/writer-70b
    server:
      type: vllm
      image: {name: vllm}
      extra_args: [--max-model-len, "8192"]
    resources:
      nodes: 2
    topology:
      tensor_parallel: 4
  - model_alias: judge
    model: example-org/judge-32b
    server:
      type: vllm
      image: {name: vllm}
      environment:
        HF_TOKEN: {type: secret, environment: HF_TOKEN}
    topology:
      tensor_parallel: 2
array_tasks:
  count: 8
  max_concurrent: 4
submission:
  time_limit: "02:00:00"
