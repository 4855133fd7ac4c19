"""Our executors take the place of the plugins', and what they rely on exists in the installed versions."""

import ast
import dataclasses
import inspect
import re
from importlib import import_module

import pytest
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from thermolearn.pipeline.cluster.executor import EXTENDED_PLUGINS, CancelOnExitExecutor, register_executors


def source_of(classes):
    return "\n".join(inspect.getsource(one) for one in classes if one is not object)


def attributes(source, owner, context):
    """The names x of `owner.x` that the source reads (ast.Load) or assigns (ast.Store)."""
    return {
        node.attr
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, context)
        and re.fullmatch(owner, ast.unparse(node.value))
    }


@pytest.mark.parametrize(("name", "module"), EXTENDED_PLUGINS.items())
def test_an_executor_is_registered_under_its_plugins_name(name, module, monkeypatch):
    registry = ExecutorPluginRegistry()
    monkeypatch.setattr(registry, "plugins", dict(registry.plugins))
    official, names = registry.get_plugin(name), set(registry.plugins)
    register_executors()
    ours = registry.get_plugin(name)
    assert ours.executor is import_module(module).Executor
    assert issubclass(ours.executor, official.executor)
    assert (ours.settings_cls, set(registry.plugins)) == (official.settings_cls, names)


@pytest.mark.parametrize("module", EXTENDED_PLUGINS.values())
def test_every_name_that_an_executor_inherits_is_there(module):
    module = import_module(module)
    own, official = [module.Executor, CancelOnExitExecutor], module.plugin.Executor
    ours, theirs = source_of(own), source_of(official.__mro__)

    overridden = {name for one in own for name in vars(one) if not name.startswith("_")}
    assert "shutdown" in overridden
    assert overridden <= set(dir(official))

    read = attributes(ours, r"self|super\(\)", ast.Load)
    introduced = {"_queued", "_stopping", "_waits"}
    assert read - introduced <= {*dir(module.Executor), *attributes(theirs, "self", ast.Store)}

    settings = attributes(ours, r"(self\.executor_)?settings", ast.Load)
    assert settings
    assert settings <= {field.name for field in dataclasses.fields(module.ExecutorSettings)}
    assert attributes(ours, "job(_info)?", ast.Load) <= {
        one.name for one in dataclasses.fields(SubmittedJobInfo)
    }
    assert all(f'"{key}"' in theirs for key in re.findall(r'aux\["(\w+)"\]', ours))
