# Two replicas on PostgreSQL. Save the App's key beside this file as app.pem, readable by user 10001, then:
#
#   TRIAGEMAP_APP_ID=... TRIAGEMAP_WEBHOOK_SECRET=... POSTGRES_PASSWORD=... docker compose -f examples/compose.yml up
#
# The replicas listen on ports 8000 and 8001 of the host's loopback. Put a proxy with TLS before them.
name: triagemap

x-server: &server
  build: ..
  restart: unless-stopped
  init: true
  stop_grace_period: 40s
  cap_drop: [ALL]
  environment:
    TRIAGEMAP_APP_ID: ${TRIAGEMAP_APP_ID:?Set it to the ID of the App}
    TRIAGEMAP_PRIVATE_KEY_FILE: /run/secrets/app-key
    TRIAGEMAP_WEBHOOK_SECRET: ${TRIAGEMAP_WEBHOOK_SECRET:?Set it to the secret of the webhook}
    TRIAGEMAP_API_TOKEN: ${TRIAGEMAP_API_TOKEN:-}
    TRIAGEMAP_DATABASE_URL: postgresql://triagemap@database/triagemap
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a password for the database}
  secrets: [app-key]
  volumes: ["models:/data"]
  depends_on:
    database:
      condition: service_healthy

services:
  first:
    <<: *server
    ports: ["127.0.0.1:8000:8000"]
  second:
    <<: *server
    ports: ["127.0.0.1:8001:8000"]
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: triagemap
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, triagemap]
      interval: 5s

secrets:
  app-key:
    file: app.pem

volumes:
  models:
  database:
