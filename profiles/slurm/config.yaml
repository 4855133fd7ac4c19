# SLURM, through Snakemake's own plugin. See docs/clusters.md.
executor: slurm
slurm-pass-command-as-script: true # otherwise a shell expands a $ in the results path
slurm-jobname-prefix: thermolearn
slurm-status-command: squeue # only quiets the plugin; thermolearn asks squeue and sacct itself
slurm-init-seconds-before-status-checks: 10 # grows sixfold while no job ends
# default-resources: {slurm_account: my_account, slurm_partition: my_partition}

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
