# Two nodes that share PostgreSQL, behind nginx on 127.0.0.1:8080.
#
#     (umask 077; echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > docker/.env)
#     docker compose -f docker/compose.cluster.yaml up --build --detach
name: stackyard-cluster

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]

x-node: &node
  <<: *confined
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    STACKYARD_DATABASE: postgres://stackyard@database/stackyard
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose one and put it in docker/.env}
    STACKYARD_TRUSTED_PROXY: &proxy 172.29.80.2
    # Left alone, each node would count on half of the host's memory.
    STACKYARD_MEMORY_BUDGET: 2GiB

services:
  # nginx looks the nodes up only when it starts, so their addresses are fixed.
  node1:
    <<: *node
    volumes: ["node1:/var/lib/stackyard"]
    networks: {front: {ipv4_address: 172.29.80.11}, back: {}}
    depends_on: {database: {condition: service_healthy}}

  # The first node to start writes admin-token, so this one waits.
  node2:
    <<: *node
    volumes: ["node2:/var/lib/stackyard"]
    networks: {front: {ipv4_address: 172.29.80.12}, back: {}}
    depends_on: {node1: {condition: service_healthy}}

  proxy:
    <<: *confined
    image: nginx:stable
    user: nginx
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      #tls - ./tls:/etc/nginx/tls:ro
    ports:
      - 127.0.0.1:8080:8080
      #tls - 443:8443
    networks: {front: {ipv4_address: *proxy}}
    depends_on: {node2: {condition: service_healthy}}

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: stackyard
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [back]
    healthcheck:
      # Over TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stackyard]
      interval: 5s
      start_period: 60s

networks:
  front:
    ipam:
      config: [{subnet: 172.29.80.0/24}]
  back:
    internal: true

volumes:
  node1:
  node2:
  database:
