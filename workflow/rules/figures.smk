# Rendering: one rule a study, named figures_<study>.
for request in studies.to_draw:

    rule:
        """Draw the study's figures from its tables."""
        name:
            studies.rule_name("figures", request)
        input:
            request=studies.request_file(request),
            tables=studies.tables_drawn(request),
        output:
            vector=request.files((".pdf", ".svg")),
            png=studies.captioned_pictures(request),
        log:
            this_run.layout.log(studies.rule_name("figures", request)),
        localrule: True
        conda:
            CONDA_FILE
        threads: studies.drawing_threads(request)
        resources:
            mem_mb=studies.megabytes(request),
        params:
            job=JOB,
        shell:
            "{params.job} draw --threads={threads} --request={input.request:q} -- {input.tables:q} >{log:q} 2>&1"
