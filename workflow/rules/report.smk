# One request, or none on a cluster node.
for request in studies.to_report:

    rule claims_and_report:
        """Judge the papers' claims, and put everything on one page."""
        input:
            request=studies.request_file(request),
            tables=studies.all_files(".nc"),
            figures=studies.all_files(".png"),
        output:
            claims=report(str(request.folder / "claims.csv"), "../report/claims.rst", category="Claims"),
            flagged=request.folder / "flagged.csv",
            page=request.folder / "report.html",
        log:
            this_run.layout.log("claims_and_report"),
        localrule: True
        conda:
            CONDA_FILE
        resources:
            mem_mb=studies.megabytes(request),
        params:
            job=JOB,
        shell:
            "{params.job} report --request={input.request:q} -- {input.tables:q} {input.figures:q} >{log:q} 2>&1"
