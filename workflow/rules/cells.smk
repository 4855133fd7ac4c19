rule spec:
    """Write down which cells a shard holds."""
    output:
        this.layout.spec("{shard}"),
    log:
        this.layout.log("{shard}", "spec"),
    localrule: True
    conda:
        this.environment
    params:
        text=this.spec_text,
    shell:
        "printf %s {params.text:q} 2>{log:q} >{output:q}"


# One rule a stage: simulation, steady_state, excess_heat and so on. See pipeline/kinds/.
for stage in this.stages:

    rule:
        name:
            stage.name
        input:
            this.shard_inputs(stage),
        output:
            **this.shard_outputs(stage),
        log:
            this.layout.log("{shard}", stage.name),
        group:
            this.resources.group(stage)
        conda:
            this.environment
        threads: 1
        resources:
            mem_mb=this.resources.memory(stage),
            runtime=this.resources.minutes(stage),
        params:
            stage=this.stage_text(stage),
        shell:
            'python -P "$THERMOLEARN_JOB" compute --stage {params.stage:q} --threads {threads} '
            "-- {input:q} {output.shard:q} 2>&1 | tee -- {log:q}"
