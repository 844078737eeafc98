FROM python:3.14-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY arena arena
COPY tasks tasks
RUN python -m venv /opt/arena \
    && /opt/arena/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.14-slim-bookworm
# /data is a mount point: a named volume inherits its mode, so that any uid can write there.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap redis-server tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --no-create-home arena \
    && install -d -m 1777 /data
COPY --from=build /opt/arena /opt/arena

# All that is written goes under /tmp, so the root may be read-only. ARENA_PORT is unset so that PORT works.
ENV PATH=/opt/arena/bin:$PATH \
    HOME=/tmp \
    PYTHONUNBUFFERED=1 \
    ARENA_HOST=0.0.0.0 \
    ARENA_DATA_DIR=/tmp/clean-arena
USER 1000
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD no_proxy=127.0.0.1 python -c "import sys, urllib.request; urllib.request.urlopen(sys.argv[1])" \
        "http://127.0.0.1:${ARENA_PORT:-${PORT:-8000}}/health"
ENTRYPOINT ["tini", "--"]
CMD ["arena", "serve"]
