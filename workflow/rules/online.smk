# Online learning in large networks. Equation numbers are those of Goldt & Seifert (2017).
#
#     simulation ───────────────────┐
#     steady_state ── excess_heat ──┼── gather_<study> ── figures_<study> ── claims_and_report
#     time_course ──────────────────┤     (tables.smk)      (figures.smk)       (report.smk)
#     exact_heat ───────────────────┘
#
# A cell is one algorithm, k, ν̃ and so on. A job reads a list of cells, and writes their results as a
# shard (netCDF) with a receipt (its checksum). The functions are named in models/online/stages.py.


rule simulation:
    """Run the Langevin equation (8) for N weights, and measure Q, R, the error and the heat."""
    input:
        cells=store.cells,
    output:
        shard=store.shard("simulation"),
        receipt=store.receipt("simulation"),
    log:
        store.log("simulation"),
    priority: job.priority("simulation")
    group:
        job.group("simulation")
    conda:
        CONDA_FILE
    resources:
        **job.needs("simulation"),
    params:
        compute=job.command("simulation"),
    shell:
        "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"


rule steady_state:
    """Solve the equations of motion (45) for the Q and R at which learning ends."""
    input:
        cells=store.cells,
    output:
        shard=store.shard("steady_state"),
        receipt=store.receipt("steady_state"),
    log:
        store.log("steady_state"),
    priority: job.priority("steady_state")
    group:
        job.group("steady_state")
    conda:
        CONDA_FILE
    resources:
        **job.needs("steady_state"),
    params:
        compute=job.command("steady_state"),
    shell:
        "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"


rule excess_heat:
    """Integrate the excess heat (108) up to that steady state, and form the efficiency (38)."""
    input:
        cells=store.cells,
        steady_state=store.finished("steady_state"),
    output:
        shard=store.shard("excess_heat"),
        receipt=store.receipt("excess_heat"),
    log:
        store.log("excess_heat"),
    priority: job.priority("excess_heat")
    group:
        job.group("excess_heat")
    conda:
        CONDA_FILE
    resources:
        **job.needs("excess_heat"),
    params:
        compute=job.command("excess_heat"),
    shell:
        "{params.compute} --cells={input.cells:q} --upstream={input.steady_state:q} "
        "--shard={output.shard:q} >{log:q} 2>&1"


rule time_course:
    """Integrate (45) and (108) from equilibrium, and record them at the study's times."""
    input:
        cells=store.cells,
    output:
        shard=store.shard("time_course"),
        receipt=store.receipt("time_course"),
    log:
        store.log("time_course"),
    priority: job.priority("time_course")
    group:
        job.group("time_course")
    conda:
        CONDA_FILE
    resources:
        **job.needs("time_course"),
    params:
        compute=job.command("time_course"),
    shell:
        "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"


rule exact_heat:
    """Find the excess heat (105) of the true steady state as a least action, in the end or over time."""
    input:
        cells=store.cells,
    output:
        shard=store.shard("exact_heat"),
        receipt=store.receipt("exact_heat"),
    log:
        store.log("exact_heat"),
    priority: job.priority("exact_heat")
    group:
        job.group("exact_heat")
    conda:
        CONDA_FILE
    resources:
        **job.needs("exact_heat"),
    params:
        compute=job.command("exact_heat"),
    shell:
        "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"
