"""sbatch, squeue, sacct, scancel and the rest over a folder of records. No job is ever run.

Called as `mock_slurm.py FOLDER COMMAND ARGUMENTS...`. The folder's `fates.json` lists what squeue and sacct
say of the first job, the second and so on; null leaves a job out, and "accounting": false makes sacct fail.
sbatch knows the partition `main` only.
"""

import fcntl
import json
import sys
from pathlib import Path

folder, command, *arguments = sys.argv[1:]
records = Path(folder)
cluster = json.loads((records / "fates.json").read_text())

with (records / "submitted").open("a+") as submitted:
    fcntl.flock(submitted, fcntl.LOCK_EX)
    submitted.seek(0)
    count = len(submitted.readlines())
    if command == "sbatch" and (partition := arguments[arguments.index("-p") + 1]) != "main":
        sys.exit(f"sbatch: error: invalid partition specified: {partition}")
    elif command == "sbatch":
        print(json.dumps({"arguments": arguments, "script": sys.stdin.read()}), file=submitted)
        print(count + 1)
    elif command == "scancel":
        with (records / "cancelled").open("a") as cancelled:
            print(*arguments, file=cancelled)
    elif command == "sacct" and not cluster["accounting"]:
        sys.exit("Slurm accounting storage is disabled")
    elif command in ("squeue", "sacct") and "--name" in arguments:
        for number, fate in enumerate(cluster["fates"][:count], 1):
            if fate[command]:
                print(f"{number}|{fate[command]}")
    elif command == "scontrol":
        print("MinJobAge = 2 sec\nMaxArraySize = 1001")
    elif command == "sinfo":
        print("main*")
