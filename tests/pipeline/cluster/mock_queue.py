"""qsub, qstat, qacct and qdel over a folder of records, in the dialect of PBS or of Grid Engine.

Called as `mock_queue.py DIALECT FOLDER COMMAND ARGUMENTS...`. qsub runs the script from another folder, as a
node would, and returns when it has ended. The first job is killed before it starts.
"""

import json
import subprocess
import sys
from pathlib import Path

dialect, folder, command, *arguments = sys.argv[1:]
records = Path(folder)

if command == "qsub":
    number = len(list(records.glob("*.json"))) + 1
    with (records / f"{number}.log").open("w") as log:
        script = ["sh", arguments[-1]]
        status = subprocess.call(script, cwd=records, stdout=log, stderr=log) if number > 1 else 137
    (records / f"{number}.json").write_text(json.dumps({"arguments": arguments[:-1], "status": status}))
    if dialect == "pbs":
        print(f"{number}.server")
    else:
        print(number if "-terse" in arguments else f'Your job {number} ("thermolearn") has been submitted')
elif arguments and command in ("qstat", "qacct"):
    status = json.loads((records / f"{arguments[-1].split('.')[0]}.json").read_text())["status"]
    if dialect == "pbs":
        print(f"Job Id: {arguments[-1]}\n    job_state = F\n    Exit_status = {status}")
    else:
        print(f"jobnumber    {arguments[-1]}\nfailed       0\nexit_status  {status}")
