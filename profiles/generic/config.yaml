# Any scheduler that takes a script. Name its command with --cluster-generic-submit-cmd, or here in a copy.
# The command may use {threads}, {resources.mem_mb} and {resources.runtime} (minutes). See docs/clusters.md.
executor: cluster-generic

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
