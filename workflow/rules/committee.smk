# Online learning in a soft committee machine: the chain of online.smk, for a network with hidden units.
#
#     committee_simulation ──────────────────────┐
#     committee_steady_state ── committee_heat ──┼── gather_<study> ── figures_<study> ── claims_and_report
#     committee_time_course ─────────────────────┘
#
# A cell is one activation, number of units, k, ν and so on. The rules inherit their log, resources
# and command from the rule `simulation` in online.smk, which also explains the paths. The stage
# committee_equal_error reads no other, and gets its rule in models.smk.


use rule simulation as committee_simulation with:
    """Run the Langevin equation for the weights of all students, and measure Q, R and the heat."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.committee_simulation}/{{stage,committee_simulation}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.committee_simulation}/{{stage,committee_simulation}}/{{shard}}.json",
    params:
        function="thermolearn.models.committee.science.stages:simulations",


use rule simulation as committee_steady_state with:
    """Integrate the equations of motion and the path cost to their end, and judge its stability."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.committee_steady_state}/{{stage,committee_steady_state}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.committee_steady_state}/{{stage,committee_steady_state}}/{{shard}}.json",
    params:
        function="thermolearn.models.committee.science.stages:steady_states",


use rule simulation as committee_heat with:
    """Form the efficiencies of the way to that steady state, and add the true heat of one linear unit."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
        steady_state=shards.upstream(
            f"{CELLS}/{CODE.committee_steady_state}/committee_steady_state/{{shard}}.nc"
        ),
    output:
        shard=f"{CELLS}/{CODE.committee_heat}/{{stage,committee_heat}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.committee_heat}/{{stage,committee_heat}}/{{shard}}.json",
    params:
        function="thermolearn.models.committee.science.stages:costs",


use rule simulation as committee_time_course with:
    """Integrate the equations of motion and both costs, and record them at the study's times."""
    input:
        cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
    output:
        shard=f"{CELLS}/{CODE.committee_time_course}/{{stage,committee_time_course}}/{{shard}}.nc",
        manifest=f"{CELLS}/{CODE.committee_time_course}/{{stage,committee_time_course}}/{{shard}}.json",
    params:
        function="thermolearn.models.committee.science.stages:time_courses",
