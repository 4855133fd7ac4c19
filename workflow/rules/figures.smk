# Rendering: one rule a study, named figures_<study>.
# It runs thermolearn/pipeline/jobs/draw.py, and writes <results>/<study>/<figure>.pdf and .png.
for request in studies.to_draw:

    rule:
        """Draw the study's figures from its tables."""
        name:
            request.rule
        input:
            request=studies.request_file(request),
            tables=ancient(studies.tables_drawn(request)),
        output:
            vector=update(request.files((".pdf", ".svg"))),
            png=update(studies.captioned_pictures(request)),
        log:
            request.log,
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
