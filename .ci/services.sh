# shellcheck shell=bash
# PostgreSQL, Redis and S3 of our own: on loopback, on free ports, with their data in $SCRATCH.

STARTED=()
POSTGRES_URL="" BROKER_URL="" S3_URL=""

free_ports() {
    python3 -c '
import socket, sys
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]
print(*(each.getsockname()[1] for each in held))' "$1"
}

# wait_for LOG COMMAND...
wait_for() {
    local deadline=$((SECONDS + 120))
    until "${@:2}" >/dev/null 2>&1; do
        if ((SECONDS > deadline)) || ! kill -0 "${STARTED[-1]}" 2>/dev/null; then
            cat "$1" >&2
            return 1
        fi
        sleep 0.2
    done
}

start_postgres() {
    [[ -z $POSTGRES_URL ]] || return 0
    local programs port data=$SCRATCH/postgres
    local as_postgres=(setpriv --reuid postgres --regid postgres --init-groups env --chdir /)
    programs=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -1 | xargs dirname)
    port=$(free_ports 1)
    install -d -o postgres -m 700 "$data"
    "${as_postgres[@]}" "$programs/initdb" -D "$data" --auth trust --locale C.UTF-8 --no-sync >/dev/null
    "${as_postgres[@]}" "$programs/postgres" -D "$data" -h 127.0.0.1 -p "$port" -k "$data" \
        -c max_connections=300 -c fsync=off >"$data.log" 2>&1 &
    STARTED+=($!)
    wait_for "$data.log" "$programs/pg_isready" -h 127.0.0.1 -p "$port"
    POSTGRES_URL=postgresql://postgres@127.0.0.1:$port/postgres
}

start_redis() {
    local port
    port=$(free_ports 1)
    redis-server --bind 127.0.0.1 --port "$port" --dir "$SCRATCH" --save '' >"$SCRATCH/redis.log" &
    STARTED+=($!)
    wait_for "$SCRATCH/redis.log" redis-cli -h 127.0.0.1 -p "$port" ping
    BROKER_URL=redis://127.0.0.1:$port/0
}

start_s3() {
    local weed port data=$SCRATCH/s3
    if ! weed=$(command -v weed); then
        micromamba create --yes --quiet --prefix "$SCRATCH/seaweedfs" --channel conda-forge 'seaweedfs=4.18'
        weed=$SCRATCH/seaweedfs/bin/weed
    fi
    read -ra port <<<"$(free_ports 8)"
    mkdir "$data"
    # The same keys as in tests/team/conftest.py.
    echo '{"identities": [{"name": "tests", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
        "credentials": [{"accessKey": "tests", "secretKey": "not-a-secret"}]}]}' >"$data.json"
    env --chdir "$data" "$weed" -logtostderr server -dir "$data" -ip 127.0.0.1 -ip.bind 127.0.0.1 \
        -master.telemetry=false -master.volumeSizeLimitMB 64 -volume.max 200 -volume.minFreeSpace 0 \
        -master.port "${port[0]}" -master.port.grpc "${port[1]}" \
        -volume.port "${port[2]}" -volume.port.grpc "${port[3]}" \
        -filer -filer.port "${port[4]}" -filer.port.grpc "${port[5]}" -filer.localSocket "$data/filer.sock" \
        -s3 -s3.port "${port[6]}" -s3.port.grpc "${port[7]}" -s3.localSocket "$data/s3.sock" \
        -s3.port.iceberg 0 -s3.config "$data.json" >"$data.log" 2>&1 &
    STARTED+=($!)
    S3_URL=http://127.0.0.1:${port[6]}
    wait_for "$data.log" python3 -c '
import http.client, sys
server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=5)
server.request("GET", "/healthz")
sys.exit(server.getresponse().status != 200)' "${port[6]}"
}

stop_services() {
    ((${#STARTED[@]})) || return 0
    kill -INT "${STARTED[@]}" 2>/dev/null || true
    timeout 10 tail --pid "${STARTED[0]}" -s 0.1 -f /dev/null || true
    kill -KILL "${STARTED[@]}" 2>/dev/null || true # Their data is about to be deleted anyway.
    wait "${STARTED[@]}" 2>/dev/null || true
}
