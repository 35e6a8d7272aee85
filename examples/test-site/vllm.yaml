# One vLLM replica on two nodes, on CPUs. See docs/dev/test-site.md.
schema_version: 1
name: vllm
builder: {source: builder.yaml}
client: {cpus: 1}
invocation: {num_records: 4, dataset_name: rows, cut_answers: keep}
deployments:
  - model_alias: writer
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    resources: {nodes: 2}
    topology: {tensor_parallel: 1, nodes_per_replica: 2}
    server:
      type: vllm
      extra_args:
        - --max-model-len=512
        - --kv-cache-memory-bytes=200000000
        - --compilation-config.mode=2
        - --compilation-config.backend=eager
