"""A digest of what a module's code does: its syntax tree and those of the package's modules it imports.

Comments, docstrings, layout, file dates and the Python version do not enter.
"""

import ast
import hashlib
import importlib.util
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = __name__.partition(".")[0]
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@cache
def _file(module: str) -> Path | None:
    """A module's source, found without importing it or its parents."""
    top, *parts = module.split(".")
    spec = importlib.util.find_spec(top)
    if spec is None or spec.origin is None:
        return None
    if not parts:
        return Path(spec.origin)
    path = Path(spec.origin).parent.joinpath(*parts)
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def _write(node: Any, out: list[str], imports: list[ast.Import | ast.ImportFrom]) -> None:
    """Like ast.dump, less docstrings and the empty fields that newer Pythons add."""
    if isinstance(node, list):
        for item in node:
            _write(item, out, imports)
    elif isinstance(node, ast.Constant):
        out.append(ascii(node.value))
    elif isinstance(node, ast.AST):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(node)
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:]
        if isinstance(node, ast.JoinedStr):  # some versions pad f-strings with empty text
            node.values = [part for part in node.values if getattr(part, "value", None) != ""]
        out.append(type(node).__name__)
        for name in sorted(node._fields):
            value = getattr(node, name, None)
            if value is not None and value != []:
                out.append(name)
                _write(value, out, imports)
        out.append(")")
    else:
        out.append(ascii(node))


def _imported(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
        return
    base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
    if base.partition(".")[0] in (_PACKAGE, package.partition(".")[0]):
        yield from (name if _file(name := f"{base}.{alias.name}") else base for alias in node.names)


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """The digest of one module, and the modules of its own package or this one that it imports."""
    file = _file(module)
    if file is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    out: list[str] = []
    imports: list[ast.Import | ast.ImportFrom] = []
    _write(ast.parse(file.read_bytes(), str(file)), out, imports)
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    names = {name for node in imports for name in _imported(node, package)}
    ours = {name for name in names if name.partition(".")[0] in (_PACKAGE, module.partition(".")[0])}
    return hashlib.sha256(" ".join(out).encode()).hexdigest(), frozenset(ours - {_PACKAGE})


@cache
def fingerprint(*modules: str) -> str:
    """The digest of these modules and all that they import inside the package, also lazily."""
    digests: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in digests:
            digests[module], imported = _read(module)
            waiting += imported
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:12]
