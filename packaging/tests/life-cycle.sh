#!/bin/bash
# Installs, uses, upgrades and purges the Debian packages, under systemd. It takes over the system
# that it runs on, which fresh-root.sh makes for it.
set -Eeuo pipefail
cd /check
export DEBIAN_FRONTEND=noninteractive HOME=/root WEFT_CACHE_DIR=''

trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
trap '[[ -e passed ]] || { tail -n 20 apt.log; journalctl -u weftd -n 30 -o cat; }' EXIT

same() {
    [[ $1 == "$2" ]] || { echo "expected '$2', but got '$1'" >&2 && false; }
}

refused() {
    ! "$@" >refusal 2>&1
}

packages() {
    apt-get -y -o APT::Install-Recommends=false -o Dpkg::Use-Pty=false "$@" >>apt.log 2>&1
}

add_repository() {
    echo "deb [trusted=yes] file:/check/$1 ./" >>/etc/apt/sources.list
    packages update
}

# Prints the installed packages whose names match.
installed() {
    dpkg-query -W -f '${db:Status-Abbrev} ${Package}\n' | awk -v wanted="$1" '
        $1 != "un" && $2 ~ wanted { print $2 }' | xargs
}

# Usage: run_kernel DEVICE THE-DEVICE-THAT-MUST-RUN-IT
run_kernel() {
    rm -f y.csv
    same "$(weft run saxpy.cl a=2 x=1,2,3 y=1,1,1 n=3 --out y=y.csv --device "$1" --json |
        jq -r .device)" "$2"
    same "$(xargs <y.csv)" "3 5 7"
}

url=http://localhost:7470
api() {
    curl -sS --fail-with-body -H "Authorization: Bearer $(</var/lib/weft/admin.token)" \
        "$url/api/v1/$1" "${@:2}"
}

# Usage: eventually COMMAND...
eventually() {
    for _ in {1..240}; do
        "$@" >/dev/null 2>&1 && return
        sleep 0.5
    done
    "$@"
}

# Usage: holds ROUTE JQ-FILTER
holds() {
    api "$1" | jq -e "$2" >/dev/null
}

configure_daemon() {
    printf '%s\n' "$@" >>/etc/weft/weftd.conf
    systemctl reset-failed weftd
    systemctl restart weftd
}

daemon_id() {
    systemctl show --value -p MainPID weftd
}

run_job() {
    local id
    id=$(api jobs -d "{\"source\": \"saxpy\", \"device\": \"$1\",
        \"args\": {\"a\": 2, \"x\": [1, 2, 3], \"y\": [1, 1, 1], \"n\": 3}}" | jq -r .id)
    eventually holds "jobs/$id" '.state != "queued" and .state != "running"'
    same "$(api "jobs/$id" | jq -r '.error // .device')" "$1:0"
    holds "jobs/$id/outputs/y" '. == [3, 5, 7]'
}

the_library_alone_has_a_device() {
    packages install weft libweft-dev weft-doc
    same "$(installed 'weft|llvm|vulkan|opencl')" "libweft-dev libweft0 weft weft-doc"
    cp -R /usr/share/doc/weft/examples/. .
    run_kernel auto reference:0
    # shellcheck disable=SC2046 # The flags are a list of words.
    gcc vector_add.c $(pkg-config --cflags --libs weft) -o vector_add
    ./vector_add >/dev/null
}

only_the_code_generator_brings_llvm() {
    packages install weft-backend-cpu
    same "$(installed llvm)" ""
    run_kernel auto reference:0
    packages install weft-backend-cpu-llvm
    run_kernel auto cpu:0
    weft devices --sensors >/dev/null
}

run_compiled_program() {
    rm -f trace
    same "$(WEFT_TRACE=trace ahead/fall)" "After 2 s the highest is at 980 m"
    grep -q ' cpu:0 dispatch = OK' trace
    [[ $(./explain) == *"the bundle's code for cpu:"*"work-items in each vector"* ]]
}

a_compiled_program_runs_vectorised_with_no_llvm() {
    make -s -C ahead >/dev/null
    # shellcheck disable=SC2046 # The flags are a list of words.
    gcc -I ahead explain.c ahead/kernels.o $(pkg-config --cflags --libs weft) -o explain
    packages autopurge weft-backend-cpu-llvm
    same "$(installed llvm)" ""
    run_compiled_program
    ./explain
    packages install weft-backend-cpu-llvm
}

the_daemon_starts_in_monitoring_mode() {
    packages install weftd
    systemctl -q is-enabled weftd
    ls /usr/share/man/{man1/weft.1,man5/weftd.conf.5,man8/weftd.8}.gz \
        /usr/share/bash-completion/completions/weft{,d} >/dev/null
    same "$(stat -c %U "/proc/$(daemon_id)")" _weft
    same "$(id -nG _weft | xargs -n 1 | sort | xargs)" "_weft render video"
    same "$(stat -c %a /var/lib/weft /var/lib/weft/admin.token | xargs)" "700 600"
    eventually holds devices/cpu:0/sensors \
        '.readings | .utilization_ratio.value != null and .memory_total_bytes.value > 0'
    curl -sf -o /dev/null $url/
    curl -sf -o /dev/null $url/chart.js
    api kernels -d "$(jq -Rs '{name: "saxpy", source: .}' saxpy.cl)" >/dev/null
    refused api jobs -d '{"source": "saxpy"}'
    grep -q allow-jobs refusal
}

a_wrong_setting_fails_the_start() {
    refused configure_daemon "workers = many"
    same "$(systemctl show --value -p ActiveState weftd)" failed
    sed -i '$d' /etc/weft/weftd.conf
    configure_daemon "allow-jobs = true"
}

a_running_daemon_finds_new_backends() {
    local id backend
    id=$(daemon_id)
    same "$(installed 'vulkan|opencl')" ""
    packages install weft-backend-{vulkan,opencl,cuda,rocm}
    same "$(installed '^(libvulkan|ocl-icd)')" "libvulkan1 ocl-icd-libopencl1"
    for backend in vulkan opencl cuda rocm; do
        eventually holds plugins "any(.plugins[]; .name == \"$backend\" and .status == \"unavailable\")"
    done
    packages install mesa-vulkan-drivers pocl-opencl-icd
    systemctl reload weftd
    eventually holds devices 'any(.devices[]; .id == "vulkan:0") and any(.devices[]; .id == "opencl:0")'
    same "$(daemon_id)" "$id"
}

jobs_run_under_the_hardening() {
    systemd-analyze verify --man=no weftd.service
    systemd-analyze security --offline=true --threshold=25 weftd.service | tail -n 1
    same "$(awk '/^(Seccomp|NoNewPrivs|CapBnd):/ { print $2 + 0 }' "/proc/$(daemon_id)/status" |
        xargs)" "0 1 2"
    run_job cpu
    run_job vulkan
    run_job opencl
    [[ $(find /var/cache/weft/kernels -type f) ]]
}

a_vendors_plugin_works_in_the_service() {
    make -s -C plugin install
    systemctl reload weftd
    eventually holds devices/acme:0/sensors '.readings.memory_total_bytes.value > 0'
    run_job acme
    rm "$(pkg-config --variable=plugindir weft)/acme.so"
}

# A copy of /dev/null stands in for a GPU's node, and the service's own commands try it.
the_service_may_open_gpus_and_write_little_else() {
    local drop_in=/etc/systemd/system/weftd.service.d
    same "$(systemctl show -p DevicePolicy -p DeviceAllow weftd)" DevicePolicy=auto
    mkdir -p /dev/dri $drop_in
    mknod -m 660 /dev/dri/renderD128 c 1 3
    chgrp render /dev/dri/renderD128
    install -d -o _weft /srv/own
    printf '%s\n' '[Service]' "ExecStartPre=sh -c 'echo >/dev/dri/renderD128'" \
        "ExecStartPre=sh -c '! touch /srv/own/file'" >$drop_in/check.conf
    systemctl daemon-reload
    configure_daemon
    rm -r /dev/dri /srv/own $drop_in
    systemctl daemon-reload
}

it_serves_tls_and_metrics() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
        -addext subjectAltName=DNS:localhost -out /etc/weft/certificate.pem -keyout key.pem 2>/dev/null
    install -m 640 -g _weft key.pem /etc/weft/key.pem
    configure_daemon "tls-certificate = /etc/weft/certificate.pem" "tls-key = /etc/weft/key.pem" \
        "metrics-listen = 127.0.0.1:7471"
    url=https://localhost:7470
    export CURL_CA_BUNDLE=/etc/weft/certificate.pem
    eventually holds devices/cpu:0/sensors .time
    [[ $(curl -sf https://localhost:7471/metrics) == *'weft_device_up{device="cpu:0"'* ]]
}

kept_state() {
    cat /var/lib/weft/*.token /etc/weft/weftd.conf
    api kernels/saxpy
    api jobs
    api jobs/1/outputs/y
}

# As operations.md has it.
a_backup_can_be_restored() {
    local before
    before=$(kept_state)
    install -d -m 700 backup
    sqlite3 /var/lib/weft/weftd.db '.backup backup/weftd.db'
    cp /var/lib/weft/*.token backup
    run_job cpu
    rm /var/lib/weft/viewer.token
    systemctl reload weftd
    eventually test -s /var/lib/weft/viewer.token
    refused cmp /var/lib/weft/viewer.token backup/viewer.token
    systemctl stop weftd
    rm -f /var/lib/weft/weftd.db*
    install -m 600 -o _weft -g _weft backup/* /var/lib/weft
    systemctl start weftd
    same "$(kept_state)" "$before"
}

an_upgrade_keeps_the_state() {
    local id before
    id=$(daemon_id)
    before=$(kept_state)
    add_repository second
    # The parts that share the IR refuse another build, so they must move together.
    packages install libweft0
    [[ $(dpkg-query -W -f '${Version}' weft-backend-cpu-llvm) == *+upgrade ]]
    packages full-upgrade
    [[ $(daemon_id) != "$id" ]]
    same "$(kept_state)" "$before"
    run_job cpu
    packages autopurge weft-backend-cpu-llvm
    run_compiled_program
}

a_removal_keeps_the_state() {
    local before
    before=$(kept_state)
    packages remove weftd
    refused systemctl is-active weftd
    packages install weftd
    same "$(kept_state)" "$before"
}

# The daemon outlives its workers, so only its log shows this.
no_worker_has_crashed() {
    journalctl -u weftd -o cat >journal
    grep -q 'listening on' journal
    refused grep crashed journal
}

a_purge_leaves_nothing() {
    rm /etc/weft/*.pem
    packages purge '?installed?name(weft)'
    same "$(installed weft)" ""
    same "$(find /proc -maxdepth 1 -user _weft)" ""
    same "$(find / -xdev -path /check -prune -o \( -iname '*weft*' -o -user _weft \) -print)" ""
}

: >/etc/apt/sources.list
add_repository first
packages install curl jq openssl sqlite3 gcc libc6-dev make pkgconf
for step in the_library_alone_has_a_device only_the_code_generator_brings_llvm \
    a_compiled_program_runs_vectorised_with_no_llvm the_daemon_starts_in_monitoring_mode \
    a_wrong_setting_fails_the_start a_running_daemon_finds_new_backends \
    jobs_run_under_the_hardening a_vendors_plugin_works_in_the_service \
    the_service_may_open_gpus_and_write_little_else it_serves_tls_and_metrics \
    a_backup_can_be_restored an_upgrade_keeps_the_state a_removal_keeps_the_state \
    no_worker_has_crashed a_purge_leaves_nothing; do
    $step
    echo "passed: ${step//_/ }"
done
touch passed
