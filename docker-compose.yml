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

networks:
  store:
    internal: true

volumes:
  arena-data:
  redis-data:
