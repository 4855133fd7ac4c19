# Each of the other stages is a single step from cells to a shard, and gets a rule of its name here:
# single_weight, batch, best_schedule, domain_counts and so on; see `snakemake --list-rules`. They cannot
# inherit from `simulation` in online.smk, since `use rule` takes no computed name. A model whose stages
# form a chain writes them out, as online.smk does.
for stage in shards.stages_without_a_rule(rules):

    rule:
        """Compute a shard of a stage that reads no other."""
        name:
            stage.name
        input:
            cells=ancient(f"{CELLS}/specs/{{shard}}.json"),
        output:
            shard=f"{CELLS}/{stage.fingerprint}/{{stage,{stage.name}}}/{{shard}}.nc",
            manifest=f"{CELLS}/{stage.fingerprint}/{{stage,{stage.name}}}/{{shard}}.json",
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
            function=stage.function,
            options=shards.options,
            job=JOB,
        shell:
            "{params.job} compute --function={params.function:q} {params.options} --threads={threads} "
            "--shard={output.shard:q} -- {input:q} >{log:q} 2>&1"
