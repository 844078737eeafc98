name: clean-arena

services:
  arena:
    build: .
    ports:
      - "${ARENA_BIND:-127.0.0.1}:${ARENA_PORT:-8000}:8000"
    environment:
      ARENA_REDIS: redis://redis:6379
      ARENA_DATA_DIR: /data
      # Passed on if set in the shell or in .env.
      ARENA_HOST_TOKEN:
      ARENA_WORKERS:
    volumes:
      - arena-data:/data
    read_only: true
    tmpfs:
      - /tmp
    networks: [default, store]
    depends_on:
      redis:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped
    # Its health check, GET /health, is in the Dockerfile.

  redis:
    image: valkey/valkey:9
    # No password: it has no published port, and only the server shares its network.
    command: >-
      valkey-server --appendonly yes --appendfsync always --save ""
      --maxmemory-policy noeviction --protected-mode no
    volumes:
      - redis-data:/data
    networks: [store]
    healthcheck:
      # The client exits 0 on an error reply too, such as LOADING.
      test: valkey-cli ping | grep -q PONG
      interval: 2s
      timeout: 2s
      start_period: 5m
    restart: unless-stopped

  # Plays hosted runs: docker compose --profile runner up. See docs/hosted-runs.md.
  runner:
    profiles: [runner]
    build: .
    command: arena runner --url http://arena:8000
    environment:
      ARENA_RUNNER_TOKEN:
    # Docker's defaults forbid the user namespace and the fresh /proc that bubblewrap needs.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    cap_drop: [ALL]
    # Behind the runner's own limits, which are sampled here. Keep it above the rounds' memory_mib.
    mem_limit: ${ARENA_RUNNER_MEMORY:-4g}
    pids_limit: 512
    read_only: true
    tmpfs:
      - /tmp
    healthcheck:
      disable: true
    depends_on:
      arena:
        condition: service_healthy
    restart: unless-stopped

networks:
  store:
    internal: true

volumes:
  arena-data:
  redis-data:
