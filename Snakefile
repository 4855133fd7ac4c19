from snakemake.utils import min_version

min_version("9.27")

from thermolearn.pipeline.run import Run

# config/config.yaml holds the defaults; a --configfile that has `studies` builds only those.
this = Run(workflow, config)


report: "workflow/report/workflow.rst"


include: "workflow/rules/cells.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        this.targets,
    localrule: True
