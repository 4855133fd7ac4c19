from snakemake.utils import min_version

min_version("9.27")

from thermolearn.pipeline.environment import JOB
from thermolearn.pipeline.layout import CONDA_FILE
from thermolearn.pipeline.run import Run
from thermolearn.pipeline.shard_rules import ShardFiles, ShardJobs
from thermolearn.pipeline.study_rules import StudyJobs
from thermolearn.pipeline.terminal import Terminal

# config/config.yaml holds the default studies; a --configfile that has `studies` builds only those.
this_run = Run(workflow, config)
store = ShardFiles(this_run)  # the paths of a shard: a block of cells that one job computes
job = ShardJobs(this_run)  # that job's command, memory and time
studies = StudyJobs(this_run)  # each study's tables and figures, and the report
terminal = Terminal(this_run)  # progress and a summary in place of Snakemake's account; -p shows that


report: "workflow/report/workflow.rst"


include: "workflow/rules/online.smk"  # simulation, steady state, excess heat and time course
include: "workflow/rules/committee.smk"  # the same chain for a network with hidden units
include: "workflow/rules/models.smk"  # the stages of the other models
include: "workflow/rules/tables.smk"  # a study's cells, gathered into netCDF and CSV
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/bookkeeping.smk"  # the small files that tell a job what to do


rule all:
    default_target: True
    input:
        studies.targets,
    localrule: True


for target, study in studies.target_names.items():

    rule:
        """Build one study: the target study_<name>."""
        name:
            target
        input:
            studies.targets_of(study),
        localrule: True


onstart:
    terminal.start()


onsuccess:
    terminal.succeeded()


onerror:
    terminal.failed()
