rule spec:
    """Write down which cells a shard holds. A run on one machine does so as it plans, without a job."""
    input:
        this_run.lock_and_plan,
    output:
        cells=f"{CELLS}/specs/{{shard}}.json",
    log:
        f"{LOGS}/spec/{{shard}}.log",
    localrule: True
    conda:
        CONDA_FILE
    params:
        text=shards.cells_as_text,
    shell:
        "printf %s {params.text:q} 2>{log:q} >{output.cells:q}"


rule request:
    """Write down what a local job is to do. Delete its last request, so that undoing an edit reruns it."""
    input:
        this_run.lock_and_plan,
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
