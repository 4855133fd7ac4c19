#!/bin/sh
# A SLURM of two nodes with accounting, and its state in the folder $1. Run it under `unshare --net --mount --pid`:
# it then listens only on a private loopback, and its daemons end with it. The queue starts closed.
set -eu
state=$1
host=$(hostname -s)
mkdir -p "$state/etc" "$state/controller" "$state/north" "$state/south"

ip link set lo up
ip address add 127.0.0.2/8 dev lo # with no second address, name lookup fails

cat >"$state/etc/slurm.conf" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
AuthInfo=socket=$state/munge.socket
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/%n
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePass=$state/munge.socket
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=3
MinJobAge=2
ReturnToService=2
NodeName=north NodeHostname=north NodeAddr=127.0.0.1 Port=7001 CPUs=1 RealMemory=8000
NodeName=south NodeHostname=south NodeAddr=127.0.0.1 Port=7002 CPUs=1 RealMemory=8000
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=main Nodes=ALL Default=YES State=DOWN
PartitionName=urgent Nodes=ALL PriorityTier=2 MaxTime=10
END
cat >"$state/etc/slurmdbd.conf" <<END
AuthInfo=socket=$state/munge.socket
DbdHost=$host
DbdAddr=127.0.0.1
SlurmUser=root
PidFile=$state/accounting.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
END
chmod 600 "$state/etc/slurmdbd.conf"
mount --bind "$state/etc" /etc/slurm # the plugin drops SLURM_CONF

mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" --pid-file="$state/munge.pid" \
    --log-file="$state/munge.log" --seed-file="$state/munge.seed"

mkdir "$state/database"
mount -t tmpfs none "$state/database"
database="--no-defaults --user=root --datadir=$state/database --innodb-log-file-size=16M"
mariadb-install-db $database --auth-root-authentication-method=normal --skip-test-db >/dev/null
mariadbd $database --bind-address=127.0.0.1 --socket="$state/database.socket" &
until mariadb-admin --no-defaults --socket="$state/database.socket" ping >/dev/null 2>&1; do sleep 0.2; done
slurmdbd -D &
until sacctmgr --noheader list cluster >/dev/null 2>&1; do sleep 0.2; done

slurmctld -D &
# Each node has its own host name.
for node in north south; do
    unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" &
done
touch "$state/started"
wait
