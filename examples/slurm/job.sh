#!/usr/bin/env bash
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=12:00:00
#
# Submit this as often as need be:  sbatch job.sh MESH CASE.ini
# Each job goes on from the latest whole snapshot, and submits the next if it runs out of time.

export HWLOC_COMPONENTS=-opencl
mpirun hexflux run "$1" "$2" --resume --walltime 11:50:00
status=$?

# Exit code 6 is a checkpoint. To stop the chain, cancel the queued job.
if ((status == 6)); then
    sbatch "$0" "$@"
    exit
fi
exit $status
