# Online learning in a soft committee machine: the chain of online.smk, for a network with hidden units.
#
#     committee_simulation ──────────────────────┐
#     committee_steady_state ── committee_heat ──┼── gather_<study> ── figures_<study> ── claims_and_report
#     committee_time_course ─────────────────────┘
#
# A cell is one activation, number of units, k, ν and so on. The functions are named in
# models/committee/study.py.


rule committee_simulation:
    """Run the Langevin equation for the weights of all students, and measure Q, R and the heat."""
    input:
        cells=store.cells,
    output:
        shard=store.shard("committee_simulation"),
        receipt=store.receipt("committee_simulation"),
    log:
        store.log("committee_simulation"),
    priority: job.priority("committee_simulation")
    group:
        job.group("committee_simulation")
    conda:
        CONDA_FILE
    resources:
        **job.needs("committee_simulation"),
    params:
        compute=job.command("committee_simulation"),
    shell:
        "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"


rule committee_steady_state:
    """Follow the equations of motion to their end, and judge its stability and its phase."""
    input:
        cells=store.cells,
    output:
        shard=store.shard("committee_steady_state"),
        receipt=store.receipt("committee_steady_state"),
    log:
        store.log("committee_steady_state"),
    priority: job.priority("committee_steady_state")
    group:
        job.group("committee_steady_state")
    conda:
        CONDA_FILE
    resources:
        **job.needs("committee_steady_state"),
    params:
        compute=job.command("committee_steady_state"),
    shell:
        "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"


rule committee_heat:
    """Integrate the excess heat and the path cost up to that steady state, and form the efficiencies."""
    input:
        cells=store.cells,
        steady_state=store.finished("committee_steady_state"),
    output:
        shard=store.shard("committee_heat"),
        receipt=store.receipt("committee_heat"),
    log:
        store.log("committee_heat"),
    priority: job.priority("committee_heat")
    group:
        job.group("committee_heat")
    conda:
        CONDA_FILE
    resources:
        **job.needs("committee_heat"),
    params:
        compute=job.command("committee_heat"),
    shell:
        "{params.compute} --cells={input.cells:q} --upstream={input.steady_state:q} "
        "--shard={output.shard:q} >{log:q} 2>&1"


rule committee_time_course:
    """Integrate the equations of motion and both costs, and record them at the study's times."""
    input:
        cells=store.cells,
    output:
        shard=store.shard("committee_time_course"),
        receipt=store.receipt("committee_time_course"),
    log:
        store.log("committee_time_course"),
    priority: job.priority("committee_time_course")
    group:
        job.group("committee_time_course")
    conda:
        CONDA_FILE
    resources:
        **job.needs("committee_time_course"),
    params:
        compute=job.command("committee_time_course"),
    shell:
        "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"
