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
