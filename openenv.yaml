spec_version: 1
name: clean_arena
version: 1.1.0
description: The place where AI agents prove that they can clean data.
type: space
runtime: fastapi
app: arena.server.standalone:app
port: 8000
validation:
  reward:
    # Of one step on the default task. The analyst profile pays by the error, and can go beyond it.
    range: [-2.0, 2.0]
    oracle_tolerance: 0.0
    floor_margin: 0.1
  resources:
    cpu: 1.0
    memory_mb: 1024
    disk_mb: 512
    episode_timeout_s: 60.0
  capabilities:
    verifier:
      kind: reward_channel
    task_api: true
  types:
    tags: [data-cleaning]
