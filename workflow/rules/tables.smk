# Aggregation: one rule a study, named gather_<study>.
for request in studies.to_gather:

    rule:
        """Gather the study's cells from their shards into its tables, such as efficiency.nc."""
        name:
            studies.rule_name("gather", request)
        input:
            request=studies.request_file(request),
            shards=studies.shards(request),
        output:
            netcdf=request.files(".nc"),
            csv=request.files(".csv"),
        log:
            this_run.layout.log(studies.rule_name("gather", request)),
        priority: 1  # after the shards and before the figures, which need another kind of worker
        localrule: True
        conda:
            CONDA_FILE
        resources:
            mem_mb=studies.megabytes(request),
        params:
            job=JOB,
        shell:
            "{params.job} gather --request={input.request:q} -- {input.shards:q} >{log:q} 2>&1"
