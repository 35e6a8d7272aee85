# A small model on this machine's CPUs. It needs `llama-server` on PATH, and any chat model saved here as model.gguf.
schema_version: 1
name: greetings
builder:
  inline:
    model_configs:
      - alias: writer
        model: writer
        provider: local
        inference_parameters: {max_tokens: 512}
    columns:
      - name: occasion
        column_type: sampler
        sampler_type: category
        params:
          values: [birthday, wedding, graduation]
      - name: greeting
        column_type: llm-text
        model_alias: writer
        prompt: Write one line for a {{ occasion }} card.
invocation:
  num_records: 8
  dataset_name: greetings
deployments:
  - model_alias: writer
    model: ./model.gguf
    server:
      type: llama.cpp
      extra_args: [--ctx-size, "2048"]
output:
  layout: hub
