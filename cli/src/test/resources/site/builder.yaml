model_configs:
  - alias: writer
    model: writer
    provider: local
    inference_parameters: {max_tokens: 1024}
seed_config:
  source: {seed_type: local, path: products.csv}
columns:
  - name: tone
    column_type: sampler
    sampler_type: category
    params: {values: [warm, dry]}
  - name: review
    column_type: llm-text
    model_alias: writer
    prompt: "In a {{ tone }} tone, describe a {{ product }}."
