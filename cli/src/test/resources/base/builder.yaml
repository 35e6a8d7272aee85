data_designer:
  model_configs:
    - {alias: writer, model: writer, provider: local}
  columns:
    - name: question
      column_type: llm-text
      model_alias: writer
      prompt: Ask a question.
