from thermolearn.pipeline.jobs.environment import JOB
from thermolearn.pipeline.layout import CONDA_FILE
from thermolearn.pipeline.rules.shard_rules import ShardJobs
from thermolearn.pipeline.rules.study_rules import StudyJobs
from thermolearn.pipeline.rules.workflow_run import WorkflowRun

# config/config.yaml holds the default studies; a --configfile that has `studies` builds only those.
this_run = WorkflowRun(workflow, config)
shards = ShardJobs(this_run)  # a shard is a block of cells that one job computes
studies = StudyJobs(this_run)  # each study's tables and figures, and the report
terminal = this_run.terminal  # progress and a summary in place of Snakemake's account; -p shows that

CELLS = this_run.layout.cells  # results/cells
LOGS = this_run.layout.logs  # results/logs
CODE = shards.fingerprints  # for each stage a digest of its code, so that new code writes to a new folder


report: "workflow/report/workflow.rst"


include: "workflow/rules/online.smk"  # simulation, steady state, excess heat and time course
include: "workflow/rules/committee.smk"  # the same chain for a network with hidden units
include: "workflow/rules/classes.smk"  # and for many classes
include: "workflow/rules/models.smk"  # the stages of the other models
include: "workflow/rules/tables.smk"  # a study's cells, gathered into netCDF and CSV
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/bookkeeping.smk"  # the small files that tell a job what to do


shards.check_functions(rules)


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
