#!/bin/sh
# A one-node SLURM with its state in the folder $1. Run it under `unshare --net --mount --pid`:
# it then listens only on a private loopback, and its daemons end with it. The queue starts closed.
set -eu
state=$1
host=$(hostname -s)
mkdir -p "$state/etc" "$state/controller" "$state/node"

ip link set lo up
ip address add 127.0.0.2/8 dev lo # with no second address, name lookup fails

cat >"$state/etc/slurm.conf" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
AccountingStorageType=accounting_storage/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=900
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES State=DOWN
END
mount --bind "$state/etc" /etc/slurm # the plugin drops SLURM_CONF

mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" --pid-file="$state/munge.pid" \
    --log-file="$state/munge.log" --seed-file="$state/munge.seed"
slurmctld -D &
slurmd -D &
touch "$state/started"
wait
