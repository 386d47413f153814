#!/usr/bin/env bash
# Runs a command beside a private Slurm: slurmctld and two slurmd, on loopback in a network namespace of their
# own. They end with the command, since it is the first process of its PID namespace.
#     cluster.sh FOLDER COMMAND...
set -euo pipefail
if [ $$ != 1 ]; then
    as_root=()
    ((EUID == 0)) || as_root=(--map-root-user)
    exec unshare "${as_root[@]}" --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi
folder=$1 PATH=$PATH:/usr/sbin
hostname localhost
ip link set lo up
# getaddrinfo gives no address on a machine that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
mkdir -p "$folder"/{state,spool-n0,spool-n1}
export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
GresTypes=gpu
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
StateSaveLocation=$folder/state
SlurmctldPidFile=$folder/slurmctld.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdSpoolDir=$folder/spool-%n
SlurmdPidFile=$folder/slurmd-%n.pid
SlurmdLogFile=$folder/slurmd-%n.log
NodeName=n0 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=2 Gres=gpu:2
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=2 Gres=gpu:2
PartitionName=all Nodes=n0,n1 Default=YES State=UP
END
# Any device will do for a GPU.
printf 'Name=gpu File=/dev/%s\n' null zero >"$folder/gres.conf"
slurmctld
slurmd -N n0
slurmd -N n1
for ((tries = 0; $(sinfo -h -t idle -o %D | grep -c '^2$') == 0; tries++)); do
    ((tries < 120)) || { tail "$folder"/*.log >&2; exit 1; }
    sleep 0.5
done
ss -Hltn >"$folder/listening"
"${@:2}" && status=0 || status=$?
scontrol shutdown
exit "$status"
