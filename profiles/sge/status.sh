#!/bin/sh
# Prints running, success or failed for one Grid Engine job. If asked, it says on stderr why the job does not run.
# A job that has left no record counts as a success: Snakemake then looks for its files, and retries without them.

why() { [ -z "${THERMOLEARN_SAY_WHY-}" ] || printf '%s\n' "$1" >&2; }

if ! queue=$(qstat 2>&1); then
    why "no answer from qstat: $queue"
    echo running
    exit
fi

state=$(printf '%s\n' "$queue" | awk -v id="$1" '$1 == id { print $5 }')
case $state in
    E*) # a job in an error state would wait for ever
        why "Grid Engine says $state. $(qstat -j "$1" 2>/dev/null | grep '^error reason')"
        qdel "$1" >/dev/null 2>&1
        echo failed
        ;;
    r | Rr) echo running ;;
    ?*) why "state $state, which qstat -j explains"; echo running ;;
    *)
        # Job numbers recur, so the last record counts.
        qacct -j "$1" 2>/dev/null | awk '
            $1 == "failed" { failed = $2 }
            $1 == "exit_status" { status = $2 }
            END { print (failed + 0 || status + 0) ? "failed" : "success" }'
        ;;
esac
