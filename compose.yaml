# A team on one host. docs/deployment.md says what to put in .env.
x-evalhub: &evalhub
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://evalhub:${POSTGRES_PASSWORD:?Set it in .env}@postgres/evalhub
    REDIS_URL: redis://redis:6379/0
    EVALHUB_SECRET_KEY: ${EVALHUB_SECRET_KEY:?Set it in .env}
  volumes:
    - workspace:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *evalhub
    ports:
      - 127.0.0.1:8000:8000 # For a TLS proxy on this host.
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 60s

  worker:
    <<: *evalhub
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: evalhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, evalhub]
      interval: 2s
      retries: 30

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --save, ""] # Jobs live in the database; a message may be lost.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

volumes:
  postgres:
  workspace:
