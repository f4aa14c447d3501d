# Two hubs on one PostgreSQL, behind a proxy that gets its own certificate.
# UNTESTED: no container engine has run it. See docs/teams.md.
name: baton

services:
  db:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: baton
      POSTGRES_PASSWORD: ${BATON_DB_PASSWORD:?set it to letters and digits}
    volumes:
      - db:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=baton]
      interval: 2s
      retries: 30

  hub:
    build:
      context: .
      dockerfile: Containerfile
    restart: unless-stopped
    command: [serve, --addr, ":8080", --behind-proxy, --host, "${BATON_HOST:?set it to the public name of the hub}"]
    environment:
      BATON_DATABASE_URL: postgres://baton:${BATON_DB_PASSWORD}@db/baton?sslmode=disable
    depends_on:
      db:
        condition: service_healthy
    deploy:
      replicas: 2

  proxy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${BATON_HOST}", --to, "hub:8080"]
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data
    depends_on:
      - hub

volumes:
  db:
  certificates:
