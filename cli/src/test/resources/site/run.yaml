schema_version: 1
name: reviews
builder:
  source: builder.yaml
invocation:
  num_records: 4
  dataset_name: reviews
  input_bindings:
    seed_path: products.csv
deployments:
  - model_alias: writer
    model: ./models/small
    server:
      type: vllm
      image: {name: vllm}
      extra_args: [--max-model-len=8192]
    resources:
      nodes: 1
    topology:
      tensor_parallel: 4
submission:
  time_limit: "01:00:00"
