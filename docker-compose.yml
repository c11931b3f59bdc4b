# Set POSTGRES_PASSWORD, and ROIDS_API_KEYS or ROIDS_USERS. See docs/operating.md.

x-roids: &roids
  build: .
  init: true
  restart: unless-stopped

x-patience: &patience
  interval: 10s
  timeout: 5s
  retries: 5
  start_period: 60s

services:
  api:
    <<: *roids
    # ROIDS_PROBLEMS_DIR names a folder of the host, which is mounted at /problems.
    entrypoint: [sh, -c, 'ROIDS_PROBLEMS_DIR=$${ROIDS_PROBLEMS_DIR:+/problems} exec "$$@"', sh]
    command: [roids, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      # Without a key in either, the server does not start.
      ROIDS_API_KEYS: ${ROIDS_API_KEYS:-}
      ROIDS_USERS: ${ROIDS_USERS:-}
      ROIDS_DATABASE_URL: ${ROIDS_DATABASE_URL:-postgresql://roids@postgres:5432/roids}
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a secret}
      ROIDS_DASK_SCHEDULER: ${ROIDS_DASK_SCHEDULER-tcp://scheduler:8786}
      ROIDS_PROBLEMS_DIR: ${ROIDS_PROBLEMS_DIR:-}
      ROIDS_LOG_LEVEL: ${ROIDS_LOG_LEVEL:-}
      ROIDS_MAX_BODY_BYTES: ${ROIDS_MAX_BODY_BYTES:-}
      ROIDS_MAX_JSON_DEPTH: ${ROIDS_MAX_JSON_DEPTH:-}
      ROIDS_MAX_JSON_VALUES: ${ROIDS_MAX_JSON_VALUES:-}
      ROIDS_MAX_MATRIX_CELLS: ${ROIDS_MAX_MATRIX_CELLS:-}
      ROIDS_MAX_CASES: ${ROIDS_MAX_CASES:-}
      ROIDS_MAX_SAMPLING_WORK: ${ROIDS_MAX_SAMPLING_WORK:-}
      ROIDS_MAX_REPLY_SUBSETS: ${ROIDS_MAX_REPLY_SUBSETS:-}
      ROIDS_MAX_REPLY_INDICES: ${ROIDS_MAX_REPLY_INDICES:-}
      ROIDS_MAX_POPULATION: ${ROIDS_MAX_POPULATION:-}
      ROIDS_MAX_TREE_SIZE: ${ROIDS_MAX_TREE_SIZE:-}
      ROIDS_MAX_STUDY_RUNS: ${ROIDS_MAX_STUDY_RUNS:-}
      ROIDS_MAX_QUEUED_RUNS: ${ROIDS_MAX_QUEUED_RUNS:-}
      ROIDS_MAX_HEAVY_CALLS: ${ROIDS_MAX_HEAVY_CALLS:-}
    volumes:
      - data:/data
      - type: bind
        source: ${ROIDS_PROBLEMS_DIR:-/dev/null}
        target: /problems
        read_only: true
    ports:
      - ${ROIDS_PUBLISH:-127.0.0.1:8000}:8000
    networks: [default, database, cluster]
    stop_grace_period: 20s
    depends_on:
      postgres: {condition: service_healthy}
      scheduler: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: roids
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a secret}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      <<: *patience
      # Over TCP, which the temporary server of the first start does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, roids]

  scheduler:
    <<: *roids
    command: [dask, scheduler, --host, scheduler, --port, "8786",
              --no-dashboard, --dashboard-address, "127.0.0.1:8787"]
    networks: [cluster]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *roids
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --memory-limit, "0",
              --no-dashboard, --dashboard-address, "127.0.0.1:8788"]
    environment:
      ROIDS_LOG_LEVEL: ${ROIDS_LOG_LEVEL:-}
    networks: [cluster]
    deploy:
      replicas: 2
    depends_on:
      scheduler: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8788/health')"]

networks:
  database: {internal: true}
  cluster: {internal: true}

volumes:
  data:
  database:
