# Two nodes, MySQL, three etcd members and Redis, on one machine. docs/deployment.md says how to make the secrets.
name: stocklock

x-node: &node
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  # A large xlsx file is unpacked there.
  tmpfs: [/tmp]
  stop_grace_period: 30s
  environment:
    STOCKLOCK_ADMIN_KEY: ${STOCKLOCK_ADMIN_KEY:?set it in deploy/.env}
    STOCKLOCK_MYSQL: stocklock:${MYSQL_PASSWORD:?set it in deploy/.env}@tcp(mysql:3306)/stocklock
    STOCKLOCK_ETCD: http://etcd1:2379,http://etcd2:2379,http://etcd3:2379
    STOCKLOCK_REDIS: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379
  networks: [default, stores]
  depends_on:
    mysql: {condition: service_healthy}
    etcd1: {condition: service_healthy}
    etcd2: {condition: service_healthy}
    etcd3: {condition: service_healthy}
    redis: {condition: service_started}

x-etcd: &etcd
  image: gcr.io/etcd-development/etcd:v3.6.4
  restart: unless-stopped
  networks: [stores]
  healthcheck: {test: [CMD, etcdctl, endpoint, health], interval: 5s, retries: 12}

x-etcd-settings: &etcd-settings
  ETCD_DATA_DIR: /data
  ETCD_LISTEN_CLIENT_URLS: http://0.0.0.0:2379
  ETCD_LISTEN_PEER_URLS: http://0.0.0.0:2380
  ETCD_INITIAL_CLUSTER: etcd1=http://etcd1:2380,etcd2=http://etcd2:2380,etcd3=http://etcd3:2380
  # Every batch writes a key. Without compaction etcd reaches its quota and refuses writes.
  ETCD_AUTO_COMPACTION_MODE: periodic
  ETCD_AUTO_COMPACTION_RETENTION: 1m

services:
  node1:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]
  node2:
    <<: *node
    ports: ["127.0.0.1:8082:8080"]

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: [--innodb-buffer-pool-size=1G, --innodb-redo-log-capacity=1G]
    environment:
      MYSQL_DATABASE: stocklock
      MYSQL_USER: stocklock
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in deploy/.env}
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?set it in deploy/.env}
    networks: [stores]
    volumes: ["mysql:/var/lib/mysql"]
    # Over TCP, since the server that sets the database up listens only on a socket.
    healthcheck: {test: [CMD, mysqladmin, ping, --host=127.0.0.1], interval: 5s, retries: 60}

  etcd1:
    <<: *etcd
    volumes: ["etcd1:/data"]
    environment:
      <<: *etcd-settings
      ETCD_NAME: etcd1
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd1:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd1:2380
  etcd2:
    <<: *etcd
    volumes: ["etcd2:/data"]
    environment:
      <<: *etcd-settings
      ETCD_NAME: etcd2
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd2:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd2:2380
  etcd3:
    <<: *etcd
    volumes: ["etcd3:/data"]
    environment:
      <<: *etcd-settings
      ETCD_NAME: etcd3
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd3:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd3:2380

  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in deploy/.env}"]
    networks: [stores]

networks:
  # etcd has no login here, so the stores publish no port and have a network to themselves.
  stores: {internal: true}

volumes: {mysql: {}, etcd1: {}, etcd2: {}, etcd3: {}}
