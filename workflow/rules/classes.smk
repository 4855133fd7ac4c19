# Online learning of many classes: the chain of online.smk, with other averages in the same solvers.
#
#     classes_simulation ────────────────────┐
#     classes_steady_state ── classes_heat ──┼── gather_<study> ── figures_<study> ── claims_and_report
#     classes_time_course ───────────────────┘
#
# A cell is one algorithm, number of classes, k, ν and so on. The rules inherit their log, resources
# and command from the rule `simulation` in online.smk, which also explains the paths.


use rule simulation as classes_simulation with:
    """Run the Langevin equation for the weights of all students, and measure the error and the heat."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.classes_simulation}/{{stage,classes_simulation}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.classes_simulation}/{{stage,classes_simulation}}/{{shard}}.json",
    params:
        function="thermolearn.models.classes.science.simulation:simulations",


use rule simulation as classes_steady_state with:
    """Find the fixed point of Q and R, and its error and information."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.classes_steady_state}/{{stage,classes_steady_state}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.classes_steady_state}/{{stage,classes_steady_state}}/{{shard}}.json",
    params:
        function="thermolearn.models.classes.science.theory:ends",


use rule simulation as classes_heat with:
    """Integrate the closure's heat and the path cost on the way to that fixed point."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
        steady_state=shards.upstream(f"{CELLS}/{CODE.classes_steady_state}/classes_steady_state/{{shard}}.nc"),
    output:
        shard=f"{CELLS}/{CODE.classes_heat}/{{stage,classes_heat}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.classes_heat}/{{stage,classes_heat}}/{{shard}}.json",
    params:
        function="thermolearn.models.classes.science.theory:costs",


use rule simulation as classes_time_course with:
    """Integrate the equations of motion and both costs, and record them at the study's times."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.classes_time_course}/{{stage,classes_time_course}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.classes_time_course}/{{stage,classes_time_course}}/{{shard}}.json",
    params:
        function="thermolearn.models.classes.science.theory:time_courses",
