# One healthy record of each kind, for shard 1 of the scenario's plan under the run id `r`.
# `StateFixture` fills in the words that start with `$`. $T1 to $T9 are times, in order.
run:
  created_at: $T1
  shard_count: 4
  resolved_plan: &plan {path: $RUN/resolved-plan.json, sha256: $PLAN}
  authored_config: {path: $RUN/authored-config.json, sha256: $CONFIG}
attempt:
  <<: &key {shard_id: shard-00001, attempt_id: attempt-0001}
  attempt_ordinal: 1
  created_at: $T3
  updated_at: $T7
  resolved_plan: *plan
  state: succeeded
  terminal_classification: succeeded
  scheduler: &job {array_job_id: 41, array_task_id: 1}
  candidate_output: &candidate {path: $ATTEMPT/output-manifest.json, sha256: $CANDIDATE}
readiness:
  <<: *key
  revision: 1
  started_at: $T3
  updated_at: $T4
  state: pending
  deployments:
    - <<: &waiting {state: pending, ready_backends: 0, endpoint_publication: pending, last_probe: null}
      deployment_id: deployment-00000
      model_alias: writer
      expected_backends: 4
    - {<<: *waiting, deployment_id: deployment-00001, model_alias: judge, expected_backends: 2}
    - {<<: *waiting, deployment_id: deployment-00002, model_alias: embedder, expected_backends: 2}
candidate:
  <<: *key
  attempt_ordinal: 1
  created_at: $T5
  outcome: complete
  requested_records: 251
  actual_records: 251
  dataset_path: $ATTEMPT/dataset
  dataset_schema_digest: $OTHER
  provenance_digest: $PLAN
  files:
    - {relative_path: a.parquet, sha256: $DATA, byte_size: 900, record_count: 200}
    - {relative_path: b.parquet, sha256: $DATA, byte_size: 900, record_count: 51}
result:
  <<: *key
  completed_at: $T6
  outcome: complete
  requested_records: 251
  actual_records: 251
  dataset_path: $ATTEMPT/dataset
  candidate_output_manifest: *candidate
  early_shutdown: false
  requested_resume_mode: if_possible
  effective_resume_mode: never
  error_code: null
  redacted_message: null
winner:
  <<: *key
  attempt_ordinal: 1
  candidate_manifest: *candidate
  published_at: $T8
observation: {scheduler: *job, observed_at: $T4, state: running, reconciliation_deadline: null}
retry:
  retry_id: retry-0001
  created_at: $T3
  resolved_plan: *plan
  effective_resume_mode: never
  planned_shards:
    - {shard_id: shard-00000, attempt_id: attempt-0002, attempt_ordinal: 2, array_task_index: 0}
    - {shard_id: shard-00002, attempt_id: attempt-0003, attempt_ordinal: 3, array_task_index: 2}
retry_status:
  retry_id: retry-0001
  retry_plan: {path: $RUN/retries/retry-0001/plan.json, sha256: $OTHER}
  revision: 2
  updated_at: $T4
  state: submitted
  array_job_id: 42
  reconciliation_deadline: null
merge:
  collection_id: collection-0001
  created_at: $T8
  resolved_plan: *plan
  host_destination: /out
  num_partitions: 1
  overwrite: false
  python_executable: /opt/venv/bin/python
  planned_shards:
    - {shard_id: shard-00000, winner_manifest: {path: /winner.json, sha256: $OTHER}}
merge_status:
  collection_id: collection-0001
  collection_plan: {path: $RUN/collections/collection-0001/plan.json, sha256: $OTHER}
  staging_directory: .dd-collection-ffffffffffffffffffffffffffffffff.tmp
  revision: 3
  updated_at: $T8
  state: running
  scheduler: 43
  scheduler_observation:
    {schema_version: 1, scheduler: 43, observed_at: $T8, state: running, reconciliation_deadline: null}
  result: null
  reconciliation_deadline: null
merge_result:
  collection_id: collection-0001
  completed_at: $T9
  collection_plan_sha256: $OTHER
  actual_records: 1003
  files:
    - {relative_path: part-00000.parquet, sha256: $DATA, byte_size: 900, record_count: 1003,
       modified_at_ns: 1798168531893592416, changed_at_ns: 0}
