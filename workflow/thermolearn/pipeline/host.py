"""The Snakemake that runs the workflow. Its internal names are used here and nowhere else."""

import shlex
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from thermolearn.pipeline import config_file


class Host:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def plans(self) -> bool:
        """False on a cluster node, which parses the Snakefile again only to run its own jobs."""
        return self._workflow.is_main_process

    @property
    def is_module(self) -> bool:
        """Whether another workflow has loaded the Snakefile as a module."""
        return not self._workflow.modifier.is_main_snakefile()

    @property
    def executes(self) -> bool:
        """False for a dry run, a summary and the like."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @property
    def submits(self) -> bool:
        """Whether jobs go to a cluster."""
        return self._workflow.non_local_exec

    @property
    def uses_conda(self) -> bool:
        return DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method

    @property
    def executor_settings(self) -> Any:
        return self._workflow.executor_settings

    @property
    def forces_all(self) -> bool:
        return self._workflow.dag_settings.forceall

    @property
    def forced_rules(self) -> list[str]:
        return [str(rule) for rule in self._workflow.dag_settings.forcerun]

    @property
    def rule_names(self) -> list[str]:
        """Those declared so far, without the prefix that a module may give them."""
        return list(self._workflow.modifier.rule_proxies._rules)

    @property
    def scratch_folder(self) -> Path:
        return self._workflow.snakemake_tmp_dir

    @property
    def config_files(self) -> list[Path]:
        return list(self._workflow.config_settings.configfiles)

    @property
    def config_overrides(self) -> dict[str, Any]:
        """What --config gives."""
        return dict(self._workflow.config_settings.config)

    def pass_on_only(self, key: str, value: str) -> None:
        """Make this the whole config of submitted jobs, so that editing a file cannot reach the queue."""
        settings = self._workflow.config_settings
        settings.configfiles, settings.config_args = [], [config_file.as_argument(key, value)]

    def quote_config(self) -> None:
        """Snakemake misquotes some arguments for a node, but passes on one that is already in quotes."""
        settings = self._workflow.config_settings
        entries = settings.config_args or ()
        settings.config_args = [entry if entry.startswith("'") else shlex.quote(entry) for entry in entries]

    def say(self, lines: list[str]) -> None:
        logger.info("\n".join(f"thermolearn: {line}" for line in lines))
