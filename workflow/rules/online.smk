# Online learning in large networks. Equation numbers are those of Goldt & Seifert (2017).
#
#     simulation ───────────────────┐
#     steady_state ── excess_heat ──┼── gather_<study> ── figures_<study> ── claims_and_report
#     time_course ──────────────────┤     (tables.smk)      (figures.smk)       (report.smk)
#     exact_heat ───────────────────┘
#
# A cell is one algorithm, k, ν̃ and so on. A job reads a list of cells, runs `params.function` on them, and
# writes their results as a shard (netCDF) with a manifest (its checksum). The wildcard {shard} is the hash of
# the list, and {stage} is held to the rule's name. Inputs are ancient, since checksums and not dates decide
# what is due. The first rule has the log, resources and command that the others inherit.


rule simulation:
    """Run the Langevin equation (8) for N weights, and measure Q, R, the error and the heat."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.simulation}/{{stage,simulation}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.simulation}/{{stage,simulation}}/{{shard}}.json",
    log:
        f"{LOGS}/{{stage}}/{{shard}}.log",
    priority: shards.priority
    group:
        shards.group
    conda:
        CONDA_FILE
    resources:
        mem_mb=shards.megabytes,
        runtime=shards.minutes,
    params:
        function="thermolearn.models.online.simulation.calls:simulate_runs",
        options=shards.options,
        job=JOB,
    shell:
        "{params.job} compute --function={params.function:q} {params.options} --threads={threads} "
        "--shard={output.shard:q} -- {input:q} >{log:q} 2>&1"


use rule simulation as steady_state with:
    """Solve the equations of motion (45) for the Q and R at which learning ends."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.steady_state}/{{stage,steady_state}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.steady_state}/{{stage,steady_state}}/{{shard}}.json",
    params:
        function="thermolearn.models.online.theory.fixed_points:fixed_points",


use rule simulation as excess_heat with:
    """Integrate the excess heat (108) up to that steady state, and form the efficiency (38)."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
        steady_state=shards.upstream(f"{CELLS}/{CODE.steady_state}/steady_state/{{shard}}.nc"),
    output:
        shard=f"{CELLS}/{CODE.excess_heat}/{{stage,excess_heat}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.excess_heat}/{{stage,excess_heat}}/{{shard}}.json",
    params:
        function="thermolearn.models.online.theory.heat:excess_heat",


use rule simulation as time_course with:
    """Integrate (45) and (108) from equilibrium, and record them at the study's times."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.time_course}/{{stage,time_course}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.time_course}/{{stage,time_course}}/{{shard}}.json",
    params:
        function="thermolearn.models.online.theory.heat:time_courses",


use rule simulation as exact_heat with:
    """Find the excess heat (105) of the true steady state as a least action, in the end or over time."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.exact_heat}/{{stage,exact_heat}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.exact_heat}/{{stage,exact_heat}}/{{shard}}.json",
    params:
        function="thermolearn.models.online.exact.heat:exact_heat",
