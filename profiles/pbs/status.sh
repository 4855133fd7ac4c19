#!/bin/sh
# Prints running, success or failed for one PBS job.
# A job that PBS has forgotten counts as a success: Snakemake then looks for its files, and retries without them.

# -x includes finished jobs, but is an error on a server that keeps no history.
if ! record=$(qstat -x -f "$1" 2>/dev/null || qstat -f "$1" 2>&1); then
    case $record in
        *"Unknown Job"* | *"Job has finished"*) echo success ;;
        *) echo "qstat failed, and is asked again later: $record" >&2; echo running ;;
    esac
    exit
fi

field() { printf '%s\n' "$record" | sed -n "s/^ *$1 = //p"; }
if [ "$(field job_state)" != F ]; then
    echo running
elif [ "$(field Exit_status)" = 0 ]; then
    echo success
else
    echo failed
fi
