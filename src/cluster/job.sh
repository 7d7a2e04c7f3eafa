#!/bin/bash
# job.sh DCUFORGE FOLDER: runs this element of a job array.
cd "$SLURM_SUBMIT_DIR" 2>/dev/null || true
exec "$1" run-ticket "$2/$SLURM_ARRAY_TASK_ID.ticket"
