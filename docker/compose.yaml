# One node with SQLite, on 127.0.0.1:8080.
#
#     docker compose -f docker/compose.yaml up --build --detach
name: stackyard

services:
  stackyard:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: [/tmp]
    volumes: ["data:/var/lib/stackyard"]
    # Inside the container it listens on every address, so it must be told which names are its own.
    environment: {STACKYARD_ALLOW_HOST: stackyard}
    ports: ["127.0.0.1:8080:8080"]

volumes:
  data:
