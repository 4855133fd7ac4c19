# Aggregation: one rule a study, named gather_<study>.
# It runs thermolearn/pipeline/jobs/gather.py, and writes <results>/<study>/<table>.nc and .csv.
for request in studies.to_gather:

    rule:
        """Gather the study's cells from their shards into its tables, such as efficiency.nc."""
        name:
            request.rule
        input:
            request=studies.request_file(request),
            shards=ancient(studies.shards(request)),
        output:
            # With update(), the last tables stay if this job fails. The last report links to them.
            netcdf=update(request.files(".nc")),
            csv=update(request.files(".csv")),
        log:
            request.log,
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
