model_configs:
  - {alias: writer, model: writer, provider: none, inference_parameters: {max_tokens: 12}}
columns:
  - {name: topic, column_type: sampler, sampler_type: category, params: {values: [tides, volcanoes]}}
  - {name: answer, column_type: llm-text, model_alias: writer, prompt: "Say something about {{ topic }}."}
