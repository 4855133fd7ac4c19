"""Find all definitions that a function can reach, by a breadth-first search over the names that each uses."""

import builtins
from collections.abc import Iterable, Sequence
from functools import cache

from thermolearn.core.fingerprint.outline import outline, source_file, submodules
from thermolearn.core.fingerprint.syntax import PACKAGE, Definition

# What a name stands for: our definitions, and as text whatever else (a library's function, an attribute).
Meaning = tuple[Definition | str, ...]

# Functions and methods that only word a message, even where they stand outside a `raise`.
_WORDING = {(f"{PACKAGE}.core.errors", "shown"), (f"{PACKAGE}.core.errors", "suggestion")}
_WORDING_METHODS = {"allowed", "meaning"}
# This chooses where compiled code is kept, which changes no result.
_CACHING = (f"{PACKAGE}.core.jit", "keep_on_disk")
# These load the functions that a request names, and the request holds those functions' fingerprints.
_LOADERS = (f"{PACKAGE}.study.", f"{PACKAGE}.api.", f"{PACKAGE}.pipeline.")


class Names:
    """What names mean in the source of some top-level packages. All others are libraries."""

    def __init__(self, packages: frozenset[str], wording: bool) -> None:
        self.packages, self.wording = packages, wording
        self.used_by = cache(self._used_by)
        self.loaded_with = cache(self._loaded_with)
        self.side_effects = cache(self._side_effects)
        self._may_mutate = cache(self._search_for_mutation)

    def is_ours(self, module: str) -> bool:
        return module.partition(".")[0] in self.packages and source_file(module) is not None

    def meaning(self, module: str, mention: str, seen: frozenset[tuple[str, str]] = frozenset()) -> Meaning:
        """`seen` holds the look-ups under way, so that circular imports come to an end."""
        if (module, mention) in seen:
            return ()
        seen |= {(module, mention)}
        if mention.startswith(":"):
            top, _, rest = mention[1:].partition(".")
            return self._attribute(top, rest, seen) if top in self.packages else (mention,)
        name, dot, rest = mention.partition(".")
        if (module, name) == _CACHING or (not self.wording and (module, name) in _WORDING):
            return (name,)
        found = outline(module, self.wording)
        starred = [str(path).removesuffix("*") + name for path in found.names.get("*", [])]
        meaning: list[Definition | str] = []
        for binder in dict.fromkeys([*found.names.get(name, []), *starred]):
            if isinstance(binder, int):
                meaning += [found.definitions[binder], mention]
            else:
                meaning += self.meaning("", f":{binder}{dot}{rest}", seen)
        return tuple(meaning) or (mention,)

    def _attribute(self, module: str, path: str, seen: frozenset[tuple[str, str]]) -> Meaning:
        """What `module.path` means. A module that is used as a value gives access to all that is in it."""
        if not path:
            return self.everything([module, *submodules(module)], seen)
        name, _, rest = path.partition(".")
        names = outline(module, self.wording).names if self.is_ours(module) else {}
        meaning = self.meaning(module, path, seen) if name in names or "*" in names else ()
        if self.is_ours(inner := f"{module}.{name}") or (not meaning and _is_namespace_package(inner)):
            return meaning + self._attribute(inner, rest, seen)
        if not meaning and (name.startswith("__") or "__getattr__" in names):
            return self.everything([module], seen)
        return meaning or (path,)

    def everything(self, modules: Iterable[str], seen: frozenset[tuple[str, str]] = frozenset()) -> Meaning:
        meaning: list[Definition | str] = []
        for module in filter(self.is_ours, modules):
            if (module, "*") in seen:
                continue
            within = seen | {(module, "*")}
            found = outline(module, self.wording)
            meaning += found.definitions
            meaning += [method for one in found.definitions for method in one.methods]
            for name, binders in sorted(found.names.items()):
                for path in (binder for binder in binders if isinstance(binder, str)):
                    meaning += [name, *self.meaning("", f":{path.removesuffix('.*')}", within)]
        return tuple(meaning)

    def _used_by(self, definition: Definition) -> Meaning:
        module = definition.module
        used = [one for mention in definition.mentions for one in (*self.meaning(module, mention), ";")]
        if definition.any_global:
            used += self.everything([module])
        if definition.any_module and not module.startswith(_LOADERS):
            top = module.partition(".")[0]
            used += self.everything([top, *submodules(top)])
        if definition.methods and self._may_call_any_method(definition):
            used += [one for one in definition.methods if self.wording or one.name not in _WORDING_METHODS]
        return tuple(used)

    def _may_call_any_method(self, definition: Definition, subclasses: tuple[Definition, ...] = ()) -> bool:
        """Whether any method of a class may run: it looks them up by name, or a library's base class may."""
        for base in definition.bases:
            ours = [one for one in self.meaning(definition.module, base) if isinstance(one, Definition)]
            for one in (one for one in ours if one not in subclasses):
                if not one.name or self._may_call_any_method(one, (*subclasses, one)):
                    return True
            if not ours:
                return True
        return definition.any_own_method

    def _loaded_with(self, path: str) -> tuple[str, ...]:
        """Our modules that run when this is imported, each after those that it imports."""
        started, finished = set(), []

        def load(path: str) -> None:
            if path in started or path.partition(".")[0] not in self.packages:
                return
            started.add(path)
            load(path.rpartition(".")[0])
            if self.is_ours(path):
                for inner in outline(path, self.wording).imports:
                    load(inner)
                finished.append(path)

        load(path)
        return tuple(finished)

    def _side_effects(self, module: str) -> list[Definition]:
        """The statements that may change or register something when a module is imported."""
        return [
            definition
            for definition in outline(module, self.wording).definitions
            if definition.has_side_effects or any(self._may_mutate(module, call) for call in definition.calls)
        ]

    def _search_for_mutation(self, module: str, call: str) -> bool:
        found = [one for one in self.meaning(module, call) if isinstance(one, Definition)]
        named = set(call.split("."))
        for definition in found:  # the list grows on the way
            named.update(definition.attributes)
            inner = [*self.used_by(definition), *(one for one in definition.methods if one.name in named)]
            found += [one for one in dict.fromkeys(inner) if isinstance(one, Definition) and one not in found]
        return any(definition.mutates for definition in found)


def _may_catch(kind: str, error: str) -> bool:
    caught, raised = getattr(builtins, kind, None), getattr(builtins, error, None)
    return not (isinstance(caught, type) and isinstance(raised, type)) or issubclass(raised, caught)


def _is_namespace_package(module: str) -> bool:
    """Whether it is a folder, which can be imported even without an `__init__.py`."""
    top, *parts = module.split(".")
    start = source_file(top)
    return start is not None and start.parent.joinpath(*parts).is_dir()


shared_names = cache(Names)


class Reach:
    """The definitions that some references reach. Numbering them as they are met ignores their places."""

    def __init__(self, references: Sequence[str], wording: bool) -> None:
        modules = [reference.partition(":")[0] for reference in references]
        self.names = shared_names(frozenset([PACKAGE, *(m.partition(".")[0] for m in modules)]), wording)
        self.numbers: dict[Definition, int] = {}
        self._waiting: list[Definition] = []
        self._lines: list[str] = []
        self._attributes: set[str] = set()
        self._imports = dict.fromkeys(modules)
        self._modules: dict[str, None] = {}
        for reference in references:
            self._add("start", self._start(reference))
        while self._waiting:
            self._follow()
            self._add("methods", self._named_methods())
            if not self._waiting:
                self._add("on import", self._side_effects())

    @classmethod
    def of(cls, references: Sequence[str], wording: bool) -> "Reach":
        """Where reached code reads an error that it caught, the words of errors may become data."""
        reach = cls(references, wording)
        if not wording and reach._reads_own_errors():
            return cls(references, wording=True)
        return reach

    def _reads_own_errors(self) -> bool:
        """Whether reached code may catch an error that it raised, and read its message."""
        caught = {name for one in self.numbers for name in one.reads_errors}
        raised = {name for one in self.numbers for name in one.raises}
        subclasses = [one for one in self.numbers if one.bases]
        while bases := {base for one in subclasses if one.name in raised for base in one.bases} - raised:
            raised |= bases
        if caught & raised:
            return True
        ours = {one.name for one in subclasses}
        raised -= ours
        if all(hasattr(builtins, error) for error in raised):
            caught -= ours  # no built-in error derives from a class of ours
        return any(_may_catch(kind, error) for kind in caught for error in raised)

    def text(self) -> str:
        """In a module that acts on import, the order of the statements counts too."""
        orders = [
            [self.numbers[one] for one in self._definitions(module) if one in self.numbers]
            for module in self._modules
            if self.names.side_effects(module)
        ]
        return "\n".join([*self._lines, *map(str, orders)])

    def _definitions(self, module: str) -> list[Definition]:
        return outline(module, self.names.wording).definitions

    def _start(self, reference: str) -> Meaning:
        module, _, name = reference.partition(":")
        if name in outline(module, self.names.wording).names:
            return self.names.meaning(module, name)
        return (name, *self.names.everything([module]))

    def _add(self, heading: str, meaning: Sequence[Definition | str]) -> None:
        words = [heading]
        for one in meaning:
            if isinstance(one, str):
                words.append(one)
                continue
            if one not in self.numbers:
                self.numbers[one] = len(self.numbers)
                self._waiting.append(one)
            words.append(str(self.numbers[one]))
        self._lines.append(" ".join(words))

    def _follow(self) -> None:
        for definition in self._waiting:  # the list grows on the way
            self._attributes.update(definition.attributes)
            self._imports |= dict.fromkeys([definition.module, *definition.imports])
            self._add(definition.digest, self.names.used_by(definition))
        self._waiting = []

    def _named_methods(self) -> list[Definition | str]:
        """The methods of reached classes that reached code names, on whatever object."""
        any_method = any(one.any_method for one in self.numbers)
        unnamed = set() if self.names.wording else _WORDING_METHODS
        return [
            one
            for owner, number in self.numbers.items()
            for method in sorted(owner.methods, key=lambda method: method.name)
            if method not in self.numbers
            and (method.name in self._attributes or (any_method and method.name not in unnamed))
            for one in (f"of {number}", method)
        ]

    def _side_effects(self) -> list[Definition]:
        for path in self._imports:
            self._modules |= dict.fromkeys(self.names.loaded_with(path))
        found = [one for module in self._modules for one in self.names.side_effects(module)]
        if self._attributes & {"__subclasses__", "__init_subclass__"}:
            found += [one for module in self._modules for one in self._definitions(module) if one.bases]
        return [one for one in found if one not in self.numbers]
