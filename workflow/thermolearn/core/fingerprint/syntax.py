"""Hash one statement's syntax tree, and list the names that it takes from outside itself.

`TokenWriter` has a method for each kind of node that needs more than its fields written out.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import resolve_name
from typing import Any

PACKAGE = __name__.partition(".")[0]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

# Decorators that only wrap what they are given. Any other may register it, or read its annotations.
WRAPPERS = {
    "cache", "cached_property", "classmethod", "contextmanager", "dataclass", "lru_cache",
    "property", "staticmethod", "wraps", "inlined", "intrinsic", "jit",
    "kernel", "njit", "optional_axes",
}  # fmt: skip
# Bases that neither call a class's methods nor act on its annotations.
PLAIN_BASES = {"NamedTuple", "Protocol", "TypedDict", "object"}

# The arguments that only describe a parameter or variable in words. Its units are not among them.
_DESCRIPTION_POSITIONS = {"Variable": (0,), "Argument": (1, 2)}
_DESCRIPTION_POSITIONS |= dict.fromkeys(("Parameter", "Count", "Choice", "AlgorithmParameter"), (1,))
_DESCRIPTION_KEYWORDS = {"long_name", "short_name", "symbol", "description"}
_FIELD_MARKS = {"ClassVar", "InitVar", "KW_ONLY"}
# Methods that change the object on which they are called.
_MUTATORS = {
    "add", "append", "clear", "discard", "extend", "fill",
    "insert", "pop", "remove", "reverse", "seed", "sort",
    "update",
}  # fmt: skip
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class Definition:
    """A statement of a module, or a method.

    `digest` covers its syntax with a gap for each name from outside, and `mentions` fills the gaps in
    order: "f.x" starts at a name of the module, and ":a.b.f" at the top of the imports.
    """

    name: str
    digest: str = ""
    mentions: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)  # words that may name a method
    methods: list["Definition"] = field(default_factory=list)  # those that count only if they are named
    bases: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    raises: list[str] = field(default_factory=list)
    reads_errors: list[str] = field(default_factory=list)  # the kinds that it catches and looks into
    has_side_effects: bool = False  # on import it may do more than bind its names
    mutates: bool = False  # it changes an object that it did not make
    # It looks up code by a name that is only known when it runs:
    any_own_method: bool = False
    any_method: bool = False
    any_global: bool = False
    any_module: bool = False
    module: str = ""


def last_name(node: ast.AST) -> str:
    """The `c` of `a.b.c`, `a.b.c(x)` and `a.b.c[x]`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    if isinstance(node, ast.Subscript):
        return last_name(node.value)
    return getattr(node, "attr", None) or getattr(node, "id", "")


def only_wrapped(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return all(last_name(decorator) in WRAPPERS for decorator in node.decorator_list)


def is_mutator(name: str) -> bool:
    return name in _MUTATORS or (name.startswith(("set", "register")) and name != "set")


def dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return (start := dotted(node.value)) and f"{start}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def imported(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[tuple[str, str, str]]:
    """For each name: how it is called here, what it stands for, and what is loaded to get it."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            path = f"{resolve_name('.' * node.level + (node.module or ''), package)}.{alias.name}"
            yield alias.asname or alias.name, path, path
        else:
            top = alias.name.partition(".")[0]
            yield alias.asname or top, alias.name if alias.asname else top, alias.name


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and those below them, without entering functions, classes or comprehensions."""
    for node in nodes:
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)):
            yield from in_scope(ast.iter_child_nodes(node))


def bound(nodes: Iterable[ast.AST], package: str) -> dict[str, list[str]]:
    """The names that these statements bind, each with what is imported under it."""
    names: dict[str, list[str]] = {}
    shared = []
    for node in in_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.setdefault(node.id, [])
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.ExceptHandler)) and node.name:
            names.setdefault(node.name, [])
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for name, path, _ in imported(node, package):
                names.setdefault(name, []).append(path)
        elif isinstance(node, ast.Global):
            shared += node.names
    return {name: paths for name, paths in names.items() if paths or name not in shared}


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _carries_data(exception: str) -> bool:
    """Whether its arguments may become results, as a StopIteration's value and a SolverError's status do."""
    return exception == "SolverError" or not exception.endswith("Error")


def _reads(node: ast.AST, name: str) -> bool:
    """Whether the name is used for anything but raising another error."""
    if isinstance(node, ast.Name):
        return node.id == name
    return not isinstance(node, ast.Raise) and any(_reads(one, name) for one in ast.iter_child_nodes(node))


@dataclass
class TokenWriter:
    """Writes one statement as tokens, like `ast.dump` less what does not count, and notes what it uses."""

    package: str
    origins: Mapping[str, list[str]]  # the module's names, with what is imported under them
    wording: bool
    found: Definition
    tokens: list[str] = field(default_factory=list)
    scopes: list[dict[str, list[str]]] = field(default_factory=list)
    argument_names: set[str] = field(default_factory=set)
    constructing: bool = False  # inside __init__, where setting an attribute of self is no mutation

    def definition(self, node: ast.AST) -> Definition:
        self.write(node)
        self.found.digest = hashlib.sha256(" ".join(self.tokens).encode()).hexdigest()[:24]
        self.found.attributes = sorted(set(self.found.attributes))
        return self.found

    def write(self, node: Any) -> None:
        if isinstance(node, list):
            for item in node:
                self.write(item)
        elif not isinstance(node, ast.AST):
            self.tokens.append(ascii(node))
        elif not _is_docstring(node):
            getattr(self, f"_{type(node).__name__}", self._fields)(node)

    def _fields(self, node: ast.AST, **instead: Any) -> None:
        """Write a node field by field. Empty fields stay out, since newer Pythons add some."""
        self.tokens.append(type(node).__name__)
        for name in sorted(node._fields):
            value = instead[name] if name in instead else getattr(node, name, None)
            if value is not None and value != []:
                self.tokens.append(name)
                self.write(value)
        self.tokens.append(")")

    def _local(self, name: str) -> list[str] | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def _mention(self, mention: str) -> None:
        self.tokens.append("?")
        self.found.mentions.append(mention)

    def _note_mutation(self, node: ast.AST) -> None:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name) and not (self.constructing and node.id == "self"):
            self.found.mutates |= node.id in self.argument_names or self._local(node.id) != []

    def _Constant(self, node: ast.Constant) -> None:
        self.tokens.append(ascii(node.value))
        if isinstance(node.value, str):
            self.found.attributes += [word for word in node.value.split(".") if word.isidentifier()]

    def _JoinedStr(self, node: ast.JoinedStr) -> None:
        """Some versions pad f-strings with empty text."""
        self._fields(node, values=[part for part in node.values if getattr(part, "value", None) != ""])

    def _Name(self, node: ast.Name | ast.Attribute) -> None:
        path = str(dotted(node))
        name, dot, rest = path.partition(".")
        local = self._local(name)
        if local is None:
            self._mention(path)
        else:
            self.tokens.append(path)
            for origin in local:
                self._mention(f":{origin}{dot}{rest}")
        self.found.any_module |= path.startswith("sys.modules")
        if name == "traceback" or path in ("sys.exc_info", "sys.exception"):
            self.found.reads_errors.append("BaseException")

    def _Attribute(self, node: ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._note_mutation(node)
        if path := dotted(node):
            self.found.attributes += path.split(".")[1:]
            self._Name(node)
        else:
            self.found.attributes.append(node.attr)
            self._fields(node)

    def _Subscript(self, node: ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._note_mutation(node)
        self._fields(node)

    def _Global(self, node: ast.Global) -> None:
        self.found.mutates = True
        for name in node.names:
            self._mention(name)
        self._fields(node)

    def _MatchClass(self, node: ast.MatchClass) -> None:
        self.found.attributes += node.kwd_attrs
        self._fields(node)

    def _Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name, path, loaded in imported(node, self.package):
            self.tokens += ["import", name]
            self.found.imports.append(loaded)
            if not self.scopes:  # in a class's body, or under a condition
                self._mention(f":{path.removesuffix('.*')}")

    _ImportFrom = _Import

    def _FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        given = node.args
        named = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
        arguments = [argument for argument in named if argument]
        self._fields(node, body=None, returns=None)
        if not isinstance(node, ast.Lambda) and not only_wrapped(node):
            self.write([argument.annotation for argument in arguments] + [node.returns])
        body: list[Any] = node.body if isinstance(node.body, list) else [node.body]
        self.argument_names |= {argument.arg for argument in arguments}
        self.scopes.append({argument.arg: [] for argument in arguments} | bound(body, self.package))
        self.constructing = getattr(node, "name", "") in ("__init__", "__post_init__")
        self.write([*body, "end"])
        self.constructing = False
        self.scopes.pop()

    _AsyncFunctionDef = _Lambda = _FunctionDef

    def _arg(self, node: ast.arg) -> None:
        self.tokens.append(node.arg)

    def _ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        self.write(node.generators[0].iter)  # this alone is evaluated outside
        self.scopes.append(bound([loop.target for loop in node.generators], self.package))
        self._fields(node)
        self.scopes.pop()

    _SetComp = _DictComp = _GeneratorExp = _ListComp

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.write(ast.Assign([node.target], node.value))

    def _ClassDef(self, node: ast.ClassDef) -> None:
        """Fields count by name, order and default, and by type where a base may read it (Pydantic)."""
        is_dataclass = "dataclass" in map(last_name, node.decorator_list)
        plain = only_wrapped(node) and (is_dataclass or PLAIN_BASES.issuperset(map(last_name, node.bases)))
        self._fields(node, body=None)
        for statement in node.body:
            if isinstance(statement, ast.AnnAssign):
                mark = last_name(statement.annotation)
                kind = (mark if mark in _FIELD_MARKS else "field") if plain else statement.annotation
                self.write([dotted(statement.target), kind, statement.value])
            else:
                self.write(statement)
        self.tokens.append(")")

    def _Raise(self, node: ast.Raise) -> None:
        error = node.exc
        if self.wording or not isinstance(error, ast.Call) or _carries_data(last_name(error)):
            self._fields(node)
        else:
            self.found.raises.append(last_name(error))
            self._fields(node, exc=error.func)

    def _Assert(self, node: ast.Assert) -> None:
        self.found.raises.append("AssertionError")
        self._fields(node, msg=node.msg if self.wording else None)

    def _ExceptHandler(self, node: ast.ExceptHandler) -> None:
        if node.name and any(_reads(statement, node.name) for statement in node.body):
            kinds = node.type.elts if isinstance(node.type, ast.Tuple) else [node.type]
            self.found.reads_errors += [last_name(kind) for kind in kinds if kind]
        self._fields(node)

    def _Call(self, node: ast.Call) -> None:
        name = last_name(node.func)
        if is_mutator(name):
            self._note_mutation(node.func)
        self._note_lookup(name, node.args)
        if self.wording or not self._is_description(node):
            self._fields(node)
        else:
            arguments = [one for i, one in enumerate(node.args) if i not in _DESCRIPTION_POSITIONS[name]]
            self._fields(
                node,
                args=arguments,
                keywords=[one for one in node.keywords if one.arg not in _DESCRIPTION_KEYWORDS],
            )

    def _is_description(self, node: ast.Call) -> bool:
        """Whether the call makes one of our own records. xarray has a Variable too, which holds data."""
        name = dotted(node.func)
        if name not in _DESCRIPTION_POSITIONS or any(isinstance(one, ast.Starred) for one in node.args):
            return False
        local = self._local(name)
        origins = local if local is not None else self.origins.get(name) or [f"{self.package}.{name}"]
        return bool(origins) and all(o.startswith(f"{PACKAGE}.") and o.endswith(f".{name}") for o in origins)

    def _note_lookup(self, function: str, arguments: list[ast.expr]) -> None:
        """Note a call that finds code by a name which is only known when it runs."""
        found = self.found
        if function in ("import_module", "__import__"):
            found.any_module = True
        elif function == "globals" or (function in ("eval", "exec") and len(arguments) == 1):
            found.any_global = found.any_method = True
        elif function in ("attrgetter", "methodcaller", "getmembers"):
            found.any_method = True
        elif function == "getattr" and len(arguments) > 1 and not isinstance(arguments[1], ast.Constant):
            owner = (dotted(arguments[0]) or "").partition(".")[0]
            local = self._local(owner)
            origins = self.origins.get(owner, []) if local is None else local
            ours = {PACKAGE, self.package.partition(".")[0]}
            if dotted(arguments[0]) == "self":
                found.any_own_method = True
            elif not origins or any(origin.partition(".")[0] in ours for origin in origins):
                found.any_method = True
