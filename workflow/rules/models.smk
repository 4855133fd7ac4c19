# Each of the other stages is a single step from cells to a shard, so they share the form of their rule.
# A rule is named after its stage: single_weight, batch, best_schedule, domain_counts and so on; see
# `snakemake --list-rules`. A model whose stages form a chain writes them out, as online.smk does.
for stage in job.stages_without_a_rule():

    rule:
        """Compute a shard of a stage that reads no other."""
        name:
            stage
        input:
            cells=store.cells,
        output:
            shard=store.shard(stage),
            receipt=store.receipt(stage),
        log:
            store.log(stage),
        priority: job.priority(stage)
        group:
            job.group(stage)
        conda:
            CONDA_FILE
        resources:
            **job.needs(stage),
        params:
            compute=job.command(stage),
        shell:
            "{params.compute} --cells={input.cells:q} --shard={output.shard:q} >{log:q} 2>&1"
