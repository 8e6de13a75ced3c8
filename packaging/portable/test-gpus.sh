#!/bin/bash
# Runs the conformance suite, the library and the benchmarks on every route to a GPU, reads its
# sensors, and writes a report.
set -u

usage() {
    cat <<'END'
Usage: ./test-gpus.sh [OPTION...] [DEVICE...]

Tests every route to a GPU, or only the devices named (cuda:0), and writes one report.

  --software       Also test software devices, such as lavapipe and PoCL
  --report FILE    Where the report goes (weft-report.txt)
  --timeout N      Seconds of silence after which a step counts as hung (60)
  --repeat N       Timed launches of each benchmark (20)

The exit status is 0 only if there was a device and everything passed.
END
}

# A kernel, the N at which `reference` checks it, the N at which it is timed, and its arguments.
benchmarks=(
    "vector_add 4096 33554432 a=random:N b=random:N sum=like:a count=N"
    "black_scholes 1024 16777216 price=random:N strike=random:N years=random:N call=like:price
        put=like:price rate=0.02 volatility=0.3"
    "mandelbrot 16 1024 steps=zeros:NxN side=N limit=N"
    "nbody 128 32768 bodies=random:N acceleration=like:bodies count=N softening=0.01"
    "convolution 48 4096 in=random:NxN weights=random:25 out=like:in width=N height=N"
    "tree_sum 4096 16777216 values=random:N sums=zeros:65536 partial=local:1024 count=N
        --global N --local 256"
    "matmul_naive 32 2048 a=random:NxN b=random:NxN c=like:a side=N"
    "matmul_tiled 32 2048 a=random:NxN b=random:NxN c=like:a side=N --local 16,16"
    "histogram_local 4096 67108864 values=random:N bins=zeros:256 count=N
        --global 65536 --local 256"
    "histogram_global 4096 16777216 values=random:N bins=zeros:256 count=N --global N"
)

# A routine of the library, and arguments with which `reference` checks it. Without BackendSpecific,
# gemm is Weft's own even where there is a vendor's.
routines=(
    "axpy alpha=1.5 x=random:10007 y=random:10007"
    "sum x=random:100003"
    "argmax x=random:100003"
    "prefix_sum x=random:10007"
    "histogram x=random:10007 low=0 high=1"
    "transpose x=random:67x129"
    "gemm a=random:67x33 b=random:33x65"
    "gemm a=random:67x33 b=random:33x65 --opt -BackendSpecific"
    "gemm_half_float a=random:64x32 b=random:32x48"
    "softmax x=random:5x1001"
    "convolve in=random:37x67 weights=random:5x5"
    "convolve_separable in=random:37x67 horizontal=random:5 vertical=random:3"
    "fft in=random:3x1024"
    "fft in=random:101"
    "fft2 in=random:32x48"
)

top=$(dirname "$(readlink -f "$0")")
report=weft-report.txt
seconds=60
repeats=20
max_hangs=3
software=false
devices=()

while (($#)); do
    case $1 in
    --software) software=true ;;
    --report) report=${2:-} && shift ;;
    --timeout) seconds=${2:-} && shift ;;
    --repeat) repeats=${2:-} && shift ;;
    --help) usage && exit ;;
    -*) usage >&2 && exit 2 ;;
    *) devices+=("$1") ;;
    esac
    shift
done
if [[ ! $seconds =~ ^[1-9][0-9]*$ || ! $repeats =~ ^[1-9][0-9]*$ ]]; then
    echo "test-gpus.sh: --timeout and --repeat take a whole number above 0" >&2
    exit 2
fi
: >"$report" || exit 2

work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
export WEFT_CACHE_DIR=$work/cache
summary=()
failures=0
hangs=0

# Copies lines, and fails if none comes in time.
copy_lines() {
    local line status
    while :; do
        IFS= read -r -t "$seconds" line
        status=$?
        [[ $status != 0 && -z $line ]] || printf '%s\n' "$line"
        ((status == 0)) || return $((status > 128))
    done
}

# Runs a command and sets `outcome`. Its output goes to $work/output, and at once to the report, in
# case the machine does not survive. A process that hangs in a driver may never die, so nothing
# waits for it. It is a job on a named pipe, since bash can lose a process substitution's status.
step() {
    local process
    printf '\n$ %s\n' "${*//"$top"/.}" >>"$report"
    mkfifo "$work/pipe"
    (trap - INT && exec "$@") </dev/null >"$work/pipe" 2>&1 &
    process=$!
    { copy_lines <"$work/pipe" | tee -a "$report" >"$work/output"; } 2>/dev/null
    if ((PIPESTATUS[0])); then
        disown "$process"
        kill -KILL "$process"
        outcome="HUNG for $seconds s"
        hangs=$((hangs + 1))
    elif wait "$process"; then
        outcome=passed
    else
        outcome="FAILED with status $?"
    fi 2>/dev/null
    rm "$work/pipe"
    [[ $outcome == passed ]] || ! echo "$outcome" >>"$report"
}

note() {
    summary+=("$(printf '  %-32s %s' "$1" "$2")")
    echo "${summary[-1]}"
    [[ $2 == passed* ]] || failures=$((failures + 1))
}

# The first value of a key in the last step's JSON.
value_of() {
    sed -n "s/^ *\"$1\": \([^,]*\),\{0,1\}\$/\1/p" "$work/output" | head -n 1
}

# Prints a line for each route in the last step's JSON: its id, if it is software, and the rest.
list_routes() {
    awk -F '"' '
        $2 == "id" { id = $4 }
        $2 == "name" { name = $4 }
        $2 == "driver" { driver = $4 }
        $2 == "software" && id !~ /^reference:/ && !seen[id]++ {
            print id, ($3 ~ /true/ ? "true" : "false"), name " (" driver ")"
        }' "$work/output"
}

# A crash, a hang or a lost GPU spoils the checks after it, so each that did not pass is run alone.
conform() {
    local device=$1 check
    step "$top/weft" conform --device "$device" &&
        outcome="passed:$(sed -n '$s/^[^ ]*//p' "$work/output")"
    note conform "$outcome"
    [[ $outcome != passed* ]] || return
    awk '$2 ~ /^(passed|n\/a)/ { print $1 }' "$work/output" >"$work/settled"
    for check in $("$top/weft" conform --list | grep -v -x -F -f "$work/settled"); do
        ((hangs < max_hangs)) || return
        step "$top/weft" conform --device "$device" --filter "$check" || note "$check" "$outcome"
    done
}

run_kernel() {
    local device=$1 kernel=$2 size=$3
    shift 3
    step "$top/weft" run "$top/kernels/$kernel.cl" -DID=int --device "$device" --json \
        "${@//N/$size}"
}

# A software device is timed at the small size, which only shows that timing works.
benchmark() {
    local device=$1 is_software=$2 kernel=$3 small=$4 size=$5
    shift 5
    [[ $is_software == false ]] || size=$small
    run_kernel "$device" "$kernel" "$small" "$@" --verify &&
        run_kernel "$device" "$kernel" "$size" "$@" --repeat "$repeats" --explain &&
        outcome=$(LC_ALL=C printf 'passed at N=%s; at N=%s, median %.6f s and best %.6f s' \
            "$small" "$size" "$(value_of median)" "$(value_of min)")
    note "$kernel" "$outcome"
}

# Runs weft as one line of the summary, unless the route has hung too often.
attempt() {
    local name=$1
    shift
    outcome="NOT RUN after $hangs hangs"
    ((hangs >= max_hangs)) || step "$top/weft" "$@"
    note "$name" "$outcome"
}

test_device() {
    local device=$1 is_software=$2 description=$3 row words
    summary+=("$device: $description")
    echo "${summary[-1]}"
    hangs=0
    conform "$device"
    for row in "${benchmarks[@]}"; do
        read -r -d '' -a words <<<"$row"
        if ((hangs < max_hangs)); then
            benchmark "$device" "$is_software" "${words[@]}"
        else
            note "${words[0]}" "NOT RUN after $hangs hangs"
        fi
    done
    for row in "${routines[@]}"; do
        read -r -a words <<<"$row"
        attempt "lib:${words[0]}" run "lib:${words[0]}" --device "$device" --explain --verify \
            "${words[@]:1}"
    done
    attempt bench bench --device "$device" --seconds 20
}

step date -u
step uname -srm
step "$top/weft" --version
command -v nvidia-smi >/dev/null &&
    step nvidia-smi --format=csv \
        --query-gpu=name,driver_version,memory.total,memory.used,temperature.gpu,power.draw
step "$top/weft" plugins
attempt sensors devices --sensors

if step "$top/weft" devices --json; then
    list_routes >"$work/routes"
    ((${#devices[@]})) ||
        mapfile -t devices < <(awk -v all=$software '$2 == "false" || all == "true" { print $1 }' \
            "$work/routes")
else
    # One driver can bring the listing down, but a plugin that is named starts only its own.
    note "listing the devices" "$outcome"
    : >"$work/routes"
    ((${#devices[@]})) || devices=(cuda rocm vulkan opencl)
fi

((${#devices[@]})) || note "finding a GPU" "FAILED: the report has each plugin's reason"
for device in "${devices[@]}"; do
    read -r _ is_software description < <(grep -E "^$device(:0)? " "$work/routes")
    test_device "$device" "${is_software:-false}" "${description:-not listed}"
done

verdict="Devices tested: ${#devices[@]}. Failures: $failures."
printf '%s\n' "Summary" "${summary[@]}" "$verdict" "" "Details" | cat - "$report" >"$work/report"
cat "$work/report" >"$report"
echo "$verdict The report is $report"
((failures == 0))
