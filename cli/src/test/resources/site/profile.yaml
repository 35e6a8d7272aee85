schema_version: 1
default_cluster: main
clusters:
  main:
    schema_version: 1
    workspace_root: $DIR/work
    gpus_per_node: 8
    container_mounts:
      - source: $DIR/models
        target: /models
    scheduler:
      partition: gpu
