# Two shards, each with two servers that share one unpacked image. See docs/dev/test-site.md.
schema_version: 1
name: enroot
builder: {source: builder.yaml}
client: {cpus: 1}
array_tasks: {count: 2, max_concurrent: 2}
invocation: {num_records: 8, dataset_name: rows, cut_answers: keep}
deployments:
  - model_alias: writer
    model: /tmp/plumb-services/llama/model.gguf
    topology: {tensor_parallel: 4}
    server: {type: llama.cpp, image: {name: llama}, extra_args: [--threads, "1", --ctx-size, "512"]}
