"""A module's definitions and the names that they bind, cached on disk so that a file is parsed once."""

import ast
import hashlib
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from thermolearn.core.cache import cache_folder, read_cached, write_cached
from thermolearn.core.fingerprint import syntax
from thermolearn.core.fingerprint.syntax import FUNCTIONS, Definition, TokenWriter, dotted, last_name


@dataclass
class Outline:
    """For each name, `names` lists what binds it: the number of a definition, or the path of an import."""

    definitions: list[Definition] = field(default_factory=list)
    names: dict[str, list[int | str]] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)


@cache
def source_file(module: str) -> Path | None:
    """A module's source, found without importing it or its parents."""
    parent, _, name = module.rpartition(".")
    if not parent:
        spec = importlib.util.find_spec(name)
        return Path(spec.origin) if spec and spec.origin else None
    top, *parts = module.split(".")
    if (start := source_file(top)) is None or start.name != "__init__.py":
        return None
    path = start.parent.joinpath(*parts)
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def submodules(module: str) -> list[str]:
    file = source_file(module)
    if file is None or file.name != "__init__.py":
        return []
    paths = (path.relative_to(file.parent).with_suffix("") for path in file.parent.rglob("*.py"))
    names = {".".join((module, *path.parts)).removesuffix(".__init__") for path in paths}
    return sorted(name for name in names - {module} if source_file(name))


@cache
def outline(module: str, wording: bool) -> Outline:
    file = source_file(module)
    if file is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    source = file.read_bytes()
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    key = hashlib.sha256(f"{_parser_digest()} {package} {wording} ".encode() + source).hexdigest()[:32]
    cached = _outline_folder() / f"{key}.json"
    try:
        stored = read_cached(cached)
        found = Outline(**stored | {"definitions": [_restored(one) for one in stored["definitions"]]})
    except (TypeError, KeyError):  # it is not cached, or the file is damaged
        found = _parsed(ast.parse(source, str(file)), package, wording)
        write_cached(cached, found)
    for definition in found.definitions:
        for one in (definition, *definition.methods):
            one.module = module
    return found


@cache
def _outline_folder() -> Path:
    return cache_folder() / "outlines"


@cache
def _parser_digest() -> str:
    """A digest of the code that makes outlines, so that an edit of it empties their cache."""
    return hashlib.sha256(Path(__file__).read_bytes() + Path(syntax.__file__).read_bytes()).hexdigest()


def _restored(stored: dict[str, Any]) -> Definition:
    stored["methods"] = [_restored(method) for method in stored["methods"]]
    return Definition(**stored)


def _executed(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that do something on import."""
    for node in statements:
        test = ast.unparse(node.test) if isinstance(node, ast.If) else ""
        if isinstance(node, ast.If) and (
            last_name(node.test) == "TYPE_CHECKING" or test == "__name__ == '__main__'"
        ):
            yield from _executed(node.orelse)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node


def _parsed(tree: ast.Module, package: str, wording: bool) -> Outline:
    statements = list(_executed(tree.body))
    origins = syntax.bound(statements, package)
    found = Outline()
    order = []

    def written(node: ast.stmt) -> Definition:
        return TokenWriter(package, origins, wording, Definition(getattr(node, "name", ""))).definition(node)

    for node in statements:
        names = list(syntax.bound([node], package))
        order.append(names)
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name, path, loaded in syntax.imported(node, package):
                found.names.setdefault(name, []).append(path)
                found.imports.append(loaded)
            continue
        for name in names:
            found.names.setdefault(name, []).append(len(found.definitions))
        if isinstance(node, ast.ClassDef):
            methods = _detach_methods(node)
            definition = written(node)
            definition.methods = [written(method) for method in methods]
            definition.any_own_method |= any(method.any_own_method for method in definition.methods)
            bases = [base for base in node.bases if last_name(base) not in syntax.PLAIN_BASES]
            definition.bases = [dotted(base) or "?" for base in bases]
            definition.attributes += [one.name for one in node.body if isinstance(one, FUNCTIONS)]
        else:
            definition = written(node)
            definition.any_method |= definition.any_own_method  # outside a class, `self` can be anything
        _note_side_effects(node, definition)
        found.definitions.append(definition)

    # Where a name is bound twice, it matters which statements stand between.
    if "*" in found.names or any(len(set(binders)) > 1 for binders in found.names.values()):
        found.definitions.append(
            Definition("", hashlib.sha256(ascii(order).encode()).hexdigest(), has_side_effects=True)
        )
    return found


def _detach_methods(node: ast.ClassDef) -> list[ast.stmt]:
    """Take out of a class the methods that only run when some code names them."""
    if node.keywords or not syntax.only_wrapped(node):
        return []
    used_in_body = {one.id for one in syntax.in_scope(node.body) if isinstance(one, ast.Name)}
    for method in (one for one in node.body if isinstance(one, FUNCTIONS)):
        heading = [one for part in (method.args, *method.decorator_list) for one in ast.walk(part)]
        used_in_body |= {one.id for one in heading if isinstance(one, ast.Name)}
    methods: list[ast.stmt] = [
        one
        for one in node.body
        if isinstance(one, FUNCTIONS)
        and syntax.only_wrapped(one)
        and not one.name.endswith("_")
        and one.name not in used_in_body
    ]
    node.body = [one for one in node.body if one not in methods]
    return methods


def _note_side_effects(node: ast.stmt, definition: Definition) -> None:
    """Whether a statement may do more than bind its names, and the calls through which it might."""
    evaluated: list[ast.AST] = [node]
    if isinstance(node, FUNCTIONS):
        definition.has_side_effects = not syntax.only_wrapped(node)
        evaluated = [node.args]
    elif isinstance(node, ast.ClassDef):
        definition.has_side_effects = bool(node.keywords) or not syntax.only_wrapped(node)
        evaluated = [one for one in node.body if not isinstance(one, FUNCTIONS)]
    else:
        is_alias = type(node).__name__ == "TypeAlias"
        definition.has_side_effects = definition.mutates or not (
            is_alias or isinstance(node, ast.Assign | ast.AnnAssign)
        )
    calls = [one.func for part in evaluated for one in ast.walk(part) if isinstance(one, ast.Call)]
    definition.calls = [
        path for one in calls if (path := dotted(one)) and last_name(one) not in syntax.WRAPPERS
    ]
