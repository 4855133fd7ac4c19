rule spec:
    """Write down which cells a shard holds. A run on one machine does so as it plans, without a job."""
    output:
        cells=store.cell_list,
    log:
        store.log("spec"),
    localrule: True
    conda:
        CONDA_FILE
    params:
        text=job.cells_as_text,
    shell:
        "printf %s {params.text:q} 2>{log:q} >{output.cells:q}"


rule request:
    """Freeze what a local job is to do. The older request goes, so that going back to it counts as a change."""
    output:
        request=this_run.layout.request("{owner}", "{digest}"),
    log:
        this_run.layout.log("{owner}-{digest}", "request"),
    priority: 2
    localrule: True
    conda:
        CONDA_FILE
    params:
        text=studies.request_as_text,
    shell:
        'rm -f -- "$(dirname -- {output.request:q})"/*.json; '
        "printf %s {params.text:q} 2>{log:q} >{output.request:q}"
