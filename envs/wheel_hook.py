"""Put the workflow into the wheel. An editable install gets no copy: it must use the checkout's own files."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WorkflowFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if version != "editable":
            for pattern in self.config["files"]:
                for path in Path(self.root).glob(pattern):
                    inside = path.relative_to(self.root).as_posix()
                    build_data["force_include"][str(path)] = f"thermolearn/_workflow/{inside}"
