# Two workers on one machine. docs/guides/operations.md says how to write .env and make ./workspace.
name: errand

x-worker: &worker
  build: .
  # Whoever owns ./workspace.
  user: ${WORKSPACE_USER:-1000:1000}
  init: true
  restart: unless-stopped
  # Longer than `workers.drain_for`, so that a call under way is not cut off.
  stop_grace_period: 45s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    ERRAND_DATABASE_URL: postgresql://errand:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/errand
    ERRAND_REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
  volumes:
    # Docker would make a missing folder for root, and the workers could not write to it.
    - {type: bind, source: ./workspace, target: /workspace, bind: {create_host_path: false}}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  worker-1:
    <<: *worker
    ports: ["127.0.0.1:8080:8080"]

  worker-2:
    <<: *worker
    ports: ["127.0.0.1:8081:8080"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: errand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while it sets itself up, it answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, errand]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only what can be rebuilt, so nothing is saved.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]

volumes:
  postgres:
