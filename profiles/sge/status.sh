#!/bin/sh
# Prints running, success or failed for one Grid Engine job.
# A job that has left no record counts as a success: Snakemake then looks for its files, and retries without them.

if ! queue=$(qstat); then
    echo running # the master does not answer, and is asked again later
    exit
fi

case $(printf '%s\n' "$queue" | awk -v id="$1" '$1 == id { print $5 }') in
    E*) qdel "$1" >&2; echo failed ;; # a job in an error state would wait for ever
    ?*) echo running ;;
    *)
        # Job numbers recur, so the last record counts.
        qacct -j "$1" 2>/dev/null | awk '
            $1 == "failed" { failed = $2 }
            $1 == "exit_status" { status = $2 }
            END { print (failed + 0 || status + 0) ? "failed" : "success" }'
        ;;
esac
