# POSTGRES_PASSWORD must be set, in the environment or in .env. See docs/operating.md.
name: tallyrow

x-tallyrow: &tallyrow
  build: .
  environment:
    DATABASE_URL: postgresql://tallyrow:${POSTGRES_PASSWORD:?set it to letters and digits of your own}@database:5432/tallyrow
    REDIS_URL: redis://broker:6379/0
    TALLYROW_URL: ${TALLYROW_URL:-http://127.0.0.1:8000}
  volumes:
    - home:/var/lib/tallyrow

x-after-migrating: &after-migrating
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    broker: { condition: service_healthy }

services:
  migrate:
    <<: *tallyrow
    command: [migrate]
    depends_on:
      database: { condition: service_healthy }

  web:
    <<: [*tallyrow, *after-migrating]
    command: [web, --host, 0.0.0.0]
    ports:
      - ${TALLYROW_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 30s

  worker:
    <<: [*tallyrow, *after-migrating]
    command: [worker]
    healthcheck:
      test: [CMD, tallyrow, worker, --check]
      interval: 60s
      start_period: 30s

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tallyrow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits of your own}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tallyrow]
      interval: 5s
      start_period: 60s

  broker:
    image: redis:7.2
    restart: unless-stopped
    volumes:
      - broker:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  database:
  broker:
