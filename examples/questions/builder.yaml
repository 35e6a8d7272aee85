data_designer:
  model_configs:
    - alias: writer
      model: writer
      provider: local
      inference_parameters:
        generation_type: chat-completion
        max_tokens: 1024
    - alias: judge
      model: judge
      provider: local
  seed_config:
    source:
      seed_type: local
      path: /store/seeds/topics.parquet
  columns:
    - name: question
      column_type: llm-text
      model_alias: writer
      prompt: Write one exam question about {{ topic }}.
    - name: grade
      column_type: llm-text
      model_alias: judge
      prompt: "Grade this question from 1 to 5: {{ question }}"
