# PostgreSQL, and pgveil as an ordinary role on it.
#
# Choose two passwords once. Compose reads them from .env, which git ignores:
#   (umask 077; printf '%s=%s\n' POSTGRES_PASSWORD "$(openssl rand -hex 16)" \
#                                PGVEIL_PASSWORD "$(openssl rand -hex 16)" > .env)
# Then run a job from examples/, or from the folder that PGVEIL_JOBS names:
#   docker compose run --rm pgveil run paper.toml
# To try a Citus cluster with two workers instead:
#   docker compose run --rm pgveil-citus run paper.toml
name: pgveil

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 1gb # parallel queries outgrow Docker's 64 MB
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as the top of docker-compose.yml shows}
      PGVEIL_PASSWORD: &password ${PGVEIL_PASSWORD:?set it in .env, as the top of docker-compose.yml shows}
    ports:
      - 127.0.0.1:${PGVEIL_PORT:-5432}:5432
    volumes:
      - data:/var/lib/postgresql
    configs:
      - source: job-role
        target: /docker-entrypoint-initdb.d/job-role.sql
    healthcheck:
      # Over TCP, because the server that runs the first set-up answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 2s
      timeout: 3s
      retries: 30

  pgveil: &job
    build: .
    profiles: [job] # a batch job, which `docker compose up` should not start
    init: true
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      PGHOST: postgres
      PGDATABASE: pgveil
      PGUSER: pgveil
      PGPASSWORD: *password
    volumes:
      - ${PGVEIL_JOBS:-./examples}:/jobs

  # The cluster's nodes trust whoever is on their network, so none of them publishes a port.
  worker-1: &node
    image: citusdata/citus:13.2
    profiles: [citus]
    networks: [cluster]
    command: [postgres, -c, citus.enable_statistics_collection=off]
    shm_size: 1gb
    environment:
      POSTGRES_HOST_AUTH_METHOD: trust
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 2s
      timeout: 3s
      retries: 30

  worker-2: *node

  coordinator:
    <<: *node
    depends_on:
      worker-1: {condition: service_healthy}
      worker-2: {condition: service_healthy}
    configs:
      - source: cluster
        target: /docker-entrypoint-initdb.d/cluster.sql

  pgveil-citus:
    <<: *job
    profiles: [citus]
    networks: [cluster]
    depends_on:
      coordinator: {condition: service_healthy}
    environment:
      PGHOST: coordinator
      PGDATABASE: postgres
      PGUSER: pgveil

networks:
  cluster:
    internal: true

configs:
  cluster:
    content: |
      SELECT citus_set_coordinator_host('coordinator', 5432);
      SELECT citus_add_node('worker-1', 5432);
      SELECT citus_add_node('worker-2', 5432);
      CREATE ROLE pgveil LOGIN;
      ALTER ROLE pgveil SET search_path = public;
      GRANT CREATE ON DATABASE postgres TO pgveil;
      SELECT run_command_on_workers('GRANT CREATE ON DATABASE postgres TO pgveil');
  job-role:
    content: |
      \getenv password PGVEIL_PASSWORD
      CREATE ROLE pgveil LOGIN PASSWORD :'password';
      -- By default, a role's tables go in the schema of its own name, which here is private.
      ALTER ROLE pgveil SET search_path = public;
      CREATE DATABASE pgveil OWNER pgveil;

volumes:
  data:
