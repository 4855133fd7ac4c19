# Grid Engine. In a copy, add your site's -q QUEUE or -P PROJECT. See docs/clusters.md.
executor: cluster-generic
# The trap lets qsub print the job's id despite Ctrl-C, so that the job can be cancelled.
cluster-generic-submit-cmd: >-
  trap '' INT && mkdir -p .snakemake/sge_logs &&
  qsub -terse -N thermolearn -V -cwd -S /bin/sh -j y -o .snakemake/sge_logs/
  -l mem_free={resources.mem_mb}M -l h_rt=0:{resources.runtime}:0
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: qdel
max-status-checks-per-second: 2

jobs: 100 # submissions in the queue at a time
cores: 1 # CPUs of a submission; its shards run one after another
local-cores: 2 # for tables and figures, which are made where Snakemake runs
group-components: {short: 6} # shards of under a minute go six to a submission
retries: 2 # each with twice the memory and time of the try before
keep-going: true
latency-wait: 60 # seconds for a node's files to appear on a shared file system
# All but source-cache, which lies in the home folder: a node may be unable to write there.
shared-fs-usage:
  [persistence, input-output, sources, storage-local-copies, software-deployment, software-deployment-cache]
