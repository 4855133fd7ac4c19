# One request, or none on a cluster node.
for request in this.reports:

    rule claims_and_report:
        """Judge the papers' claims, and put everything on one page."""
        input:
            request=request.path,
            results=this.reported(),
        output:
            report(str(request.folder / "claims.csv"), caption="../report/claims.rst", category="Claims"),
            request.folder / "report.html",
        log:
            this.layout.log("claims_and_report"),
        localrule: True
        conda:
            this.environment
        resources:
            mem_mb=this.request_memory(request),
        shell:
            'python -P "$THERMOLEARN_JOB" fulfil -- {input:q} 2>&1 | tee -- {log:q}'
