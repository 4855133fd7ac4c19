rule request:
    """Freeze what a local job is to do. The older request goes, so that going back to it counts as a change."""
    output:
        this.layout.request("{owner}", "{digest}"),
    log:
        this.layout.log("{owner}-{digest}", "request"),
    localrule: True
    conda:
        this.environment
    params:
        text=this.request_text,
    shell:
        'rm -f -- "$(dirname -- {output:q})"/*.json; printf %s {params.text:q} 2>{log:q} >{output:q}'


for request in this.gathers:

    rule:
        name:
            this.rule_name("gather", request)
        input:
            request=request.path,
            shards=this.shards(request),
        output:
            request.files(),
        log:
            this.layout.log(this.rule_name("gather", request)),
        localrule: True
        conda:
            this.environment
        resources:
            mem_mb=this.request_memory(request),
        shell:
            'python -P "$THERMOLEARN_JOB" fulfil -- {input:q} 2>&1 | tee -- {log:q}'


for request in this.drawings:

    rule:
        name:
            this.rule_name("figures", request)
        input:
            request=request.path,
            tables=this.tables_for(request),
        output:
            this.figures_of(request),
        log:
            this.layout.log(this.rule_name("figures", request)),
        localrule: True
        conda:
            this.environment
        resources:
            mem_mb=this.request_memory(request),
        shell:
            'python -P "$THERMOLEARN_JOB" fulfil -- {input:q} 2>&1 | tee -- {log:q}'
