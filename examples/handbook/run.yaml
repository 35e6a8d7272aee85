# From documents to a chat dataset. It needs `llama-server` on PATH, and any chat model saved here as model.gguf.
schema_version: 1
name: handbook
deployments:
  - {model_alias: writer, also_serves: [asker, judge], model: ./model.gguf, server: {type: llama.cpp}}
invocation: {max_rejected: 0.2}
stages:
  - name: questions
    builder:
      inline:
        seed_config: {source: {seed_type: file_contents, path: documents, file_pattern: "*.md"}}
        model_configs:
          - alias: asker
            model: asker
            provider: local
            inference_parameters:
              extra_body:  # The server then writes only JSON of this form, which a small model needs.
                response_format: {type: json_schema, json_schema: {name: quiz, schema: &quiz {
                  type: object, required: [questions], properties: {questions: {
                    type: array, minItems: 3, maxItems: 3, items: {type: string, minLength: 15, maxLength: 120}}}}}}
        columns:
          - {name: quiz, column_type: llm-structured, model_alias: asker, output_format: *quiz,
             prompt: "{{ content }}\nAsk three questions that this text answers."}
    expand: {question: "{{ quiz.questions }}"}
  - name: answers
    builder:
      inline:
        model_configs:
          - {alias: writer, model: writer, provider: local, inference_parameters: {max_tokens: 300}}
          - alias: judge
            model: judge
            provider: local
            inference_parameters:
              extra_body:
                response_format: {type: json_schema, json_schema: {name: verdict, schema: {
                  type: object, required: [quality], properties: {quality: {type: object, required: [reasoning, score],
                    properties: {reasoning: {type: string, maxLength: 100}, score: {enum: [1, 2, 3]}}}}}}}
        columns:
          - {name: answer, column_type: llm-text, model_alias: writer,
             prompt: "{{ content }}\nAnswer in one sentence: {{ question }}"}
          - name: verdict
            column_type: llm-judge
            model_alias: judge
            prompt: "{{ content }}\nQuestion: {{ question }}\nAnswer: {{ answer }}"
            scores:
              - {name: quality, description: Does the text support the answer, options: {1: not at all, 2: partly, 3: fully}}
    keep: {where: "{{ verdict.quality.score >= 2 }}", unique: question}
output:
  messages:
    - {role: user, content: "{{ question }}"}
    - {role: assistant, content: "{{ answer }}"}
  splits: {test: 0.25}
  card: {license: apache-2.0, language: en, description: Questions and answers about the Earth.}
