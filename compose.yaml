# The hub as separate services, with a Postgres and a Redis. docs/scaling.md has the steps.
name: tahini

x-environment: &environment
  DATABASE_URL: postgresql://tahini:${POSTGRES_PASSWORD:?set it in .env}@postgres/tahini
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
  TAHINI_KEY: ${TAHINI_KEY:?set it in .env}

x-container: &container
  image: tahini
  pull_policy: never
  environment: *environment
  read_only: true
  tmpfs: [/tmp, '/data:uid=1000,gid=1000']
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-service: &service
  <<: *container
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    prepare: { condition: service_completed_successfully }
    redis: { condition: service_started }
  healthcheck:
    test:
      [CMD, node, -e, "fetch('http://127.0.0.1:9042/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 30s
    timeout: 10s
    start_period: 60s

services:
  prepare:
    <<: *container
    build: .
    pull_policy: build
    command: [prepare]
    depends_on:
      postgres: { condition: service_healthy }

  gateway:
    <<: *service
    command: [serve, gateway, --host, 0.0.0.0]
    ports: ['127.0.0.1:9042:9042']
    environment:
      <<: *environment
      TAHINI_AUTH_URL: http://auth:9042
      TAHINI_DATASETS_URL: http://datasets:9042
      TAHINI_LOGS_URL: http://logs:9042
      TAHINI_PIPES_URL: http://pipes:9042
      TAHINI_SCHEDULES_URL: http://schedules:9042
      TAHINI_SYSTEMS_URL: http://systems:9042

  auth: { <<: *service, command: [serve, auth, --host, 0.0.0.0] }
  datasets: { <<: *service, command: [serve, datasets, --host, 0.0.0.0] }
  logs: { <<: *service, command: [serve, logs, --host, 0.0.0.0] }
  pipes: { <<: *service, command: [serve, pipes, --host, 0.0.0.0] }
  schedules: { <<: *service, command: [serve, schedules, --host, 0.0.0.0] }
  systems: { <<: *service, command: [serve, systems, --host, 0.0.0.0] }
  worker: { <<: *service, command: [serve, worker], deploy: { replicas: 2 } }

  postgres:
    image: postgres:18
    command: [-c, max_connections=200]
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: tahini
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ['postgres:/var/lib/postgresql']
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tahini]
      interval: 5s
      retries: 24

  redis:
    image: redis:8
    # It saves nothing, since the hub rebuilds from Postgres what Redis loses.
    command: [--save, '', --maxmemory-policy, noeviction, --requirepass, '${REDIS_PASSWORD:?set it in .env}']
    restart: unless-stopped

volumes:
  postgres:
