# shellcheck shell=bash disable=SC2154
# Activates a new virtual environment of the Python at $prefix.
"$prefix/bin/python" -m venv --without-pip --system-site-packages /tmp/mine
# shellcheck disable=SC1091
. /tmp/mine/bin/activate
SITE=$(echo /tmp/mine/lib/*/site-packages)
cp pause.py "$SITE"
echo 'import pause' >"$SITE/pause.pth"
# Each job gets a process group, and heeds every signal, as at a terminal.
set -m

# unpack WHEEL...: installs quicker than pip does.
unpack() {
    for wheel; do python -m zipfile -e "$wheel" "$SITE"; done
}

# try ARGUMENT...: prints the exit code of `dcuforge install`, and `same` if no file has changed.
try() {
    local code=0
    before=$(state /tmp/mine)
    dcuforge install "$@" >&2 || code=$?
    verdict $code
}

verdict() {
    if [ "$before" = "$(state /tmp/mine)" ]; then echo "$1 same"; else echo "$1 changed"; fi
}

# paused_at FILE COMMAND...: starts a job, and returns when that is about to write FILE. It goes on after `resume`.
paused_at() {
    resume
    PAUSE_AT=$1 "${@:2}" >&2 &
    job=$!
    until [ -e /tmp/paused ]; do kill -0 $job; sleep 0.05; done
}

resume() {
    rm -f /tmp/paused
}

# end_job SIGNAL: prints the job's exit code, and `same` if the files are as in $before.
end_job() {
    local code=0
    kill "-$1" -- "-$job"
    wait "$job" || code=$?
    verdict $code
}
