# yaml-language-server: $schema=run.schema.json
schema_version: 1
name: <name>
builder:
  source: <source><builder>
invocation:
  num_records: <records>
  dataset_name: <name>
  max_rejected: 0.01 # The share of records that may fail permanently, and be left out.<invocation>
client:
  cpus: 2<client>
array_tasks:
  count: 1 # Shards, one job each.
  split: even
submission:
  time_limit: "00:30:00" # For each job.
output:
  layout: hub # The rows in data/, beside a dataset card.

# An alias without a deployment uses the hosted provider that the recipe names. To serve it in each job instead:
# deployments:
<deployments>
