# Uses nearly every key, so that tests which break each value in turn reach nearly every rule.
schema_version: 1
name: everything
builder:
  inline:
    model_configs:
      - {alias: writer, model: writer, provider: local}
      - {alias: judge, model: judge, provider: local}
      - {alias: embedder, model: embedder, provider: local}
      - {alias: critic, model: critic, provider: cloud}
    tool_configs: [{tool_alias: search, providers: [docs, files]}]
    seed_config: {source: {seed_type: local, path: topics.csv}}
    columns:
      - {name: question, column_type: llm-text, model_alias: writer, prompt: "Größe: {{ topic }} 😀"}
invocation:
  num_records: 1003
  dataset_name: questions
  resume: if_possible
  run_config: {buffer_size: 256, otel_metrics_port: 9464, request_admission: {cooldown_seconds: 1.5}}
  input_bindings: {seed_path: seeds/topics.csv, managed_assets_path: /store/assets}
  model_concurrency: {writer: 64, critic: 8}
  mcp_providers:
    - provider_type: sse
      name: docs
      endpoint: https://tools.example.org/mcp
      api_key: {type: secret, environment: DOCS_KEY}
    - {provider_type: stdio, name: files, command: serve, args: [--root, /data]}
client:
  cpus: 8
  dependencies: {requirements: [lexicon>=3]}
deployments:
  - model_alias: writer
    model: ./models/writer
    server:
      type: vllm
      image: {name: vllm}
      startup_timeout: 20m
      distributed_init_timeout: 18m
      extra_args: [--max-model-len, "8192"]
      environment:
        HF_TOKEN: {type: secret, environment: HF_TOKEN}
        NCCL_DEBUG: {type: literal, value: WARN}
    resources: {nodes: 4}
    topology: {tensor_parallel: 4, nodes_per_replica: 2}
  - model_alias: judge
    model: org/judge
    revision: v2
    served_model_name: judge
    server: {type: vllm, image: {name: vllm}, queue_backpressure: {max_waiting_requests: 0}}
    resources: {shared_node: small, gpus_per_node: 6}
    topology: {tensor_parallel: 3}
  - model_alias: embedder
    model: org/embedder
    server: {type: command, image: {name: vllm}, command: [serve, "{model}", "--port={port}"]}
    resources: {shared_node: small, gpus_per_node: 2, gpu_start_index: 6}
array_tasks: {count: 4, max_concurrent: 2, split: even}
submission: {partition: [gpu, backfill], time_limit: "1-12", qos: long, memory: 500G, comment: Grüße}
retry: {max_attempts: 5}
output: {root: ../out, format: jsonl, partitions: 2}
