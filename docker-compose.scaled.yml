# Several servers behind a proxy: docker compose -f docker-compose.yml -f docker-compose.scaled.yml up
services:
  arena:
    ports: !reset []
    deploy:
      replicas: ${ARENA_REPLICAS:-3}
    environment:
      ARENA_HOST_TOKEN: ${ARENA_HOST_TOKEN:?Set ARENA_HOST_TOKEN, which all the servers share}
      # Only the proxy can reach them, so they may believe it about a caller's address.
      FORWARDED_ALLOW_IPS: "*"

  proxy:
    image: nginx:stable
    ports:
      - "${ARENA_BIND:-127.0.0.1}:${ARENA_PORT:-8000}:8000"
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/nginx.conf:ro
    ulimits:
      nofile: 65536
    depends_on:
      arena:
        condition: service_healthy
    restart: unless-stopped
