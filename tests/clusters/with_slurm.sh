#!/bin/sh
# with_slurm.sh COMMAND...   run a command beside a real single-node Slurm
# Needs root, and Debian's slurm-wlm, munge and iproute2. JOBS=FILE lists the jobs that ran there.
# All runs in namespaces of its own: loopback is its only network, and no process outlives it.
set -eu
if [ $$ != 1 ]; then
    exec unshare --net --uts --pid --mount-proc --kill-child sh "$0" "$@"
fi
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Without a second address, glibc resolves no names for Slurm.

state=$(mktemp -d /tmp/slurm.XXXXXX)
trap 'rm -rf "$state"' EXIT
trap 'exit 130' INT TERM
chmod 755 "$state"
# The executor hides SLURM_CONF from `srun`, so the settings must be in their usual place.
unset SLURM_CONF
mount -t tmpfs tmpfs /etc/slurm

# The node claims more than the machine may have, so that the shipped profile's requests fit.
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MinJobAge=3600
EnforcePartLimits=ALL
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

wait_for() {
    for _ in $(seq 120); do
        "$@" && return
        sleep 0.5
    done
    cat "$state"/*.log >&2
    exit 1
}
node_is_idle() { [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile "$state/munge.key"
munged --foreground --socket "$state/munge.socket" --key-file "$state/munge.key" \
    --pid-file "$state/munged.pid" --seed-file "$state/munged.seed" >"$state/munged.log" 2>&1 &
wait_for test -S "$state/munge.socket"
mkdir "$state/controller" "$state/node"
slurmctld -D >"$state/slurmctld.log" 2>&1 &
slurmd -D >"$state/slurmd.log" 2>&1 &
wait_for node_is_idle

status=0
"$@" || status=$?
squeue --noheader --states all --format '%k|%T|%C|%m|%l' >"${JOBS:-/dev/null}"
exit $status
