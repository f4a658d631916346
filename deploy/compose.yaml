# docs/deploy.md says what goes in patchhound.env and ray.env, which lie beside this file.
name: patchhound

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file:
      - path: patchhound.env
        required: false
      - path: ray.env
        required: false
    ports:
      - 127.0.0.1:8080:8080 # for a reverse proxy with TLS on this host
    volumes:
      - data:/data
    restart: unless-stopped
    stop_grace_period: 75s # running jobs get a minute to finish
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # Whoever reaches Ray with its token can run any code there, so none of its ports is published,
  # and it gets neither the forge's credentials nor the bot's volume.
  trainer:
    profiles: [gpu]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        TORCH: cu130
    command:
      - ray
      - start
      - --head
      - --block
      - --port=6379
      - --ray-client-server-port=10001
      - --include-dashboard=false
      - --disable-usage-stats
    env_file: ray.env
    environment:
      GRPC_ENABLE_FORK_SUPPORT: "0" # or Ray's client server can die as it forks
      RAY_AUTH_MODE: token
      RAY_USAGE_STATS_REPORT_URL: none # or Ray reports that its statistics are off
    configs:
      - source: no-cloud
        target: /data/ray_bootstrap_config.yaml
    volumes:
      - trainer:/data
    shm_size: 2gb
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
    healthcheck:
      test: [CMD, python, -I, -c, "import socket; socket.create_connection(('trainer', 10001))"]
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

configs:
  no-cloud: # without this file, Ray asks the clouds' metadata services where it is running
    content: "{}"

volumes:
  data:
  trainer:
