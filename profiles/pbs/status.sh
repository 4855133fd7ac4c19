#!/bin/sh
# Prints running, success or failed for one PBS job. If asked, it says on stderr why the job does not run.
# A job that PBS has forgotten counts as a success: Snakemake then looks for its files, and retries without them.

why() { [ -z "${THERMOLEARN_SAY_WHY-}" ] || printf '%s\n' "$1" >&2; }

# -x includes finished jobs, but is an error on a server that keeps no history.
if ! record=$(qstat -x -f "$1" 2>/dev/null || qstat -f "$1" 2>&1); then
    case $record in
        *"Unknown Job"* | *"Job has finished"*) echo success ;;
        *) why "no answer from qstat: $record"; echo running ;;
    esac
    exit
fi

# qstat continues a long value on a line that starts with a tab.
record=$(printf '%s\n' "$record" | awk '{ joint = sub(/^\t/, "") ? "" : "\n"; printf "%s%s", joint, $0 }')
field() { printf '%s\n' "$record" | sed -n "s/^ *$1 = //p"; }
state=$(field job_state) comment=$(field comment)
case "$state $comment" in
    "H "*"too many failed attempts"*) qdel "$1" >/dev/null 2>&1; why "PBS says: $comment"; echo failed ;;
    "F "*) if [ "$(field Exit_status)" = 0 ]; then echo success; else echo failed; fi ;;
    "R "*) echo running ;;
    *) why "state $state${comment:+, $comment}"; echo running ;;
esac
