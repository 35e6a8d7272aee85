base:
  builder.yaml: |
    data_designer:
      model_configs:
        - alias: writer
          model: Qwen/Qwen2.5-7B-Instruct
          provider: local
          inference_parameters:
            generation_type: chat-completion
            temperature: 0.8
            max_tokens: 1024
        - alias: judge
          model: Qwen/Qwen2.5-32B-Instruct
          provider: local
          inference_parameters:
            generation_type: chat-completion
            temperature: 0.0
            max_tokens: 512
      seed_config:
        source:
          seed_type: local
          path: seed.csv
        sampling_strategy: ordered
        selection_strategy:
          start: 0
          end: 5
      columns:
        - name: ticket_id
          column_type: sampler
          sampler_type: uuid
          params:
            prefix: T-
            short_form: true
        - name: area
          column_type: sampler
          sampler_type: category
          params:
            values: [billing, storage, network]
            weights: [2, 1, 1]
        - name: topic
          column_type: sampler
          sampler_type: subcategory
          params:
            category: area
            values:
              billing: [refund, invoice]
              storage: [quota, backup]
              network: [latency, dns]
        - name: plan
          column_type: sampler
          sampler_type: category
          params:
            values: [free, pro, enterprise]
        - name: seats
          column_type: sampler
          sampler_type: uniform
          params:
            low: 1
            high: 20
          conditional_params:
            "plan == 'enterprise'":
              sampler_type: uniform
              low: 50
              high: 500
          convert_to: int
        - name: active_users
          column_type: sampler
          sampler_type: poisson
          params:
            mean: 4
        - name: monthly_spend
          column_type: sampler
          sampler_type: gaussian
          params:
            mean: 200
            stddev: 60
            decimal_places: 2
        - name: wait_hours
          column_type: sampler
          sampler_type: scipy
          params:
            dist_name: gamma
            dist_params:
              a: 2.0
              scale: 3.0
        - name: escalated
          column_type: sampler
          sampler_type: bernoulli
          params:
            p: 0.2
        - name: opened_at
          column_type: sampler
          sampler_type: datetime
          params:
            start: "2024-01-01"
            end: "2024-12-31"
            unit: D
        - name: closed_at
          column_type: sampler
          sampler_type: timedelta
          params:
            dt_min: 1
            dt_max: 14
            reference_column_name: opened_at
            unit: D
        - name: spend_per_seat
          column_type: expression
          expr: "{{ (monthly_spend / seats) | round(2) }}"
          dtype: float
        - name: message
          column_type: llm-text
          model_alias: writer
          system_prompt: "You are a customer of {{ product }}."
          prompt: |
            Write a support message about {{ topic }} in {{ language }}.
            You are on the {{ plan }} plan and have waited {{ wait_hours | round(1) }} hours.
            {% if escalated == 1 %}You are very annoyed.{% endif %}
        - name: triage
          column_type: llm-structured
          model_alias: writer
          prompt: "Triage this ticket: {{ message }}"
          output_format:
            type: object
            properties:
              summary:
                type: string
              severity:
                type: integer
                minimum: 1
                maximum: 5
            required: [summary, severity]
        - name: script
          column_type: llm-code
          model_alias: writer
          code_lang: python
          prompt: "Write a script that diagnoses this problem: {{ triage.summary }}"
        - name: review
          column_type: llm-judge
          model_alias: judge
          prompt: |
            Ticket: {{ message }}
            Proposed script: {{ script }}
          scores:
            - name: Relevance
              description: Does the script address the ticket?
              options:
                0: Unrelated
                1: Partly
                2: Fully
        - name: relevance_score
          column_type: expression
          expr: "{{ review.Relevance.score }}"
          dtype: int
        - name: title
          column_type: expression
          expr: "{{ ticket_id }}: {{ area | upper }}"
          dtype: str
      constraints:
        - constraint_type: scalar_inequality
          target_column: monthly_spend
          operator: gt
          rhs: 0
        - constraint_type: column_inequality
          target_column: active_users
          operator: le
          rhs: seats
  seed.csv: |
    product,language,region
    CloudBox,English,us
    CloudBox,German,eu
    NetPilot,French,eu
    NetPilot,English,us
    PayFlow,Spanish,latam
    PayFlow,Japanese,apac
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
cases:
- name: alias-renamed
  why: No model has this alias.
  find: 'model_alias: judge'
  replace: 'model_alias: grader'
  blame: 'model_alias: grader'
- name: seed-column-case
  why: The CSV header is lower case.
  find: '{{ language }}'
  replace: '{{ Language }}'
  blame: '{{ Language }}'
- name: system-prompt-stale-column
  why: The seed column is product.
  find: '{{ product }}'
  replace: '{{ product_name }}'
  blame: product_name
- name: single-braces
  why: Python format syntax is sent literally, so the model never sees the ticket.
  find: 'Triage this ticket: {{ message }}'
  replace: 'Triage this ticket: {message}'
  blame: '{message}'
- name: structured-field-missing
  why: The triage schema has no description field.
  find: triage.summary
  replace: triage.description
  blame: triage.description
- name: judge-score-case
  why: The score is named Relevance.
  find: review.Relevance.score
  replace: review.relevance.score
  blame: review.relevance.score
- name: judge-score-omitted
  why: A dict of score and reasoning cannot be cast to int.
  find: review.Relevance.score
  replace: review.Relevance
  blame: '{{ review.Relevance }}'
- name: dependency-cycle
  why: message needs triage, which needs message.
  find: about {{ topic }} in
  replace: about {{ triage.summary }} in
  blame: Write a support message about
- name: duplicate-of-seed-column
  why: A generated column takes the name of a seed column.
  find: '- name: title'
  replace: '- name: region'
  blame: 'name: region'
- name: text-cast-to-float
  why: The expression yields text with a currency sign but dtype is float.
  find: '"{{ (monthly_spend'
  replace: '"${{ (monthly_spend'
  blame: ${{ (monthly_spend
- name: subcategory-key-mismatch
  why: The parent value network has no entry, so its rows get no topic.
  find: 'network: [latency'
  replace: 'networking: [latency'
  blame: 'networking:'
- name: subcategory-wrong-parent
  why: The keys are values of area, not of plan.
  find: 'category: area'
  replace: 'category: plan'
  blame: 'category: plan'
- name: condition-value-case
  why: The condition never holds, so enterprise rows get small seat counts.
  find: plan == 'enterprise'
  replace: plan == 'Enterprise'
  blame: '''Enterprise'''
- name: condition-on-seed-column
  why: Sampler conditions see only sampler columns.
  find: plan == 'enterprise'
  replace: region == 'eu'
  blame: region == 'eu'
- name: scipy-numpy-parameter
  why: numpy calls it shape; scipy calls it a.
  find: 'a: 2.0'
  replace: 'shape: 2.0'
  blame: 'shape: 2.0'
- name: uniform-bounds-reversed
  why: high was lowered below low in the conditional parameters.
  find: 'high: 500'
  replace: 'high: 40'
  blame: 'high: 40'
- name: timedelta-stale-reference
  why: No column is named created_at.
  find: 'reference_column_name: opened_at'
  replace: 'reference_column_name: created_at'
  blame: created_at
- name: datetime-range-reversed
  why: The end is before the start.
  find: 'end: "2024-12-31"'
  replace: 'end: "2023-12-31"'
  blame: '2023-12-31'
- name: constraint-unreachable
  why: Spend with mean 200 and deviation 60 never exceeds 1000; rejection sampling gives up.
  find: 'rhs: 0'
  replace: 'rhs: 1000'
  blame: 'rhs: 1000'
- name: constraint-on-expression
  why: Constraints apply only to sampler columns.
  find: 'target_column: monthly_spend'
  replace: 'target_column: spend_per_seat'
  blame: 'target_column: spend_per_seat'
- name: seed-range-past-end
  why: The end is inclusive and the six rows end at index 5.
  find: 'end: 5'
  replace: 'end: 6'
  blame: 'end: 6'
- name: json-schema-python-type
  why: JSON Schema has string, not str.
  find: 'type: string'
  replace: 'type: str'
  blame: '  type: str'
- name: divide-by-zero-count
  why: The Poisson count is zero in about 2% of rows.
  find: monthly_spend / seats
  replace: monthly_spend / active_users
  blame: monthly_spend / active_users
- name: bool-compared-to-string
  why: Bernoulli gives 0 or 1, so the branch is never taken.
  find: escalated == 1
  replace: escalated == 'yes'
  blame: escalated == 'yes'
- name: flag-misspelled
  why: The flag is --max-model-len.
  args:
  - --max-model-length
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: --max-model-length
- name: memory-as-percent
  why: It takes a fraction.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '90'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: '90'
- name: dtype-abbreviated
  why: bf16 is not a choice.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bf16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: bf16
- name: switch-given-value
  why: The switch takes no value.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - 'true'
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: 'true'
- name: flag-and-value-joined
  why: Flag and value are in one list item.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs 128
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: --max-num-seqs 128
- name: value-missing
  why: --seed lost its value.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: --seed
- name: python-dict-for-json
  why: Single quotes are not JSON.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{''top_k'':20}'
  blame: '{''top_k'':20}'
- name: sglang-flag
  why: This flag belongs to SGLang.
  args:
  - --max-model-len
  - '8192'
  - --mem-fraction-static
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: --mem-fraction-static
- name: removed-flag
  why: Recent vLLM removed this flag.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  - --guided-decoding-backend
  - outlines
  blame: --guided-decoding-backend
- name: tool-choice-without-parser
  why: It needs --tool-call-parser.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  - --enable-auto-tool-choice
  blame: --enable-auto-tool-choice
- name: batched-tokens-below-seqs
  why: max-num-batched-tokens must be at least max-num-seqs.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '64'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  blame: '64'
- name: reasoning-parser-name
  why: The parser is deepseek_r1.
  args:
  - --max-model-len
  - '8192'
  - --gpu-memory-utilization
  - '0.9'
  - --dtype
  - bfloat16
  - --max-num-seqs
  - '128'
  - --max-num-batched-tokens
  - '8192'
  - --kv-cache-dtype
  - auto
  - --enable-prefix-caching
  - --enable-chunked-prefill
  - --seed
  - '42'
  - --generation-config
  - vllm
  - --override-generation-config
  - '{"top_k":20}'
  - --reasoning-parser
  - deepseek-r1
  blame: deepseek-r1
