# A Data Designer builder. Its `write_config` exports one from Python.
data_designer:
  columns:
    - name: topic
      column_type: sampler
      sampler_type: category
      params:
        values: [tides, volcanoes, glaciers, deserts]
    - name: age
      column_type: sampler
      sampler_type: uniform
      params: {low: 6, high: 16}
      convert_to: int
    - name: question
      column_type: expression
      expr: "How would you explain {{ topic }} to a child of {{ age }}?"

    # To have a model answer, uncomment all that follows, and `deployments` in run.yaml.
    # - name: answer
    #   column_type: llm-text
    #   model_alias: writer
    #   prompt: "{{ question }}"
  # model_configs:
  #   - alias: writer
  #     model: writer
  #     provider: local
  #     inference_parameters: {max_tokens: 512}
