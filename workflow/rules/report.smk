# It runs thermolearn/pipeline/jobs/reporting.py, and writes <results>/report.html and the two CSV files.
# There is one request, or none on a cluster node.
for request in studies.to_report:

    rule claims_and_report:
        """Judge the papers' claims, and put everything on one page."""
        input:
            request=studies.request_file(request),
            tables=ancient(studies.all_files(".nc")),
            figures=ancient(studies.all_files(".png")),
        output:
            # With update(), the last report stays if this job fails.
            claims=report(
                update(str(request.folder / "claims.csv")), "../report/claims.rst", category="Claims"
            ),
            flagged=update(str(request.folder / "flagged.csv")),
            page=update(str(request.folder / "report.html")),
        log:
            request.log,
        localrule: True
        conda:
            CONDA_FILE
        resources:
            mem_mb=studies.megabytes(request),
        params:
            job=JOB,
        shell:
            "{params.job} report --request={input.request:q} -- {input.tables:q} {input.figures:q} >{log:q} 2>&1"
