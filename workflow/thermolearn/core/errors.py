"""The errors that users see as a short message, without a traceback."""

import difflib
from collections.abc import Iterable

_MAX_SHOWN = 60  # characters of a value in a message


class ThermolearnError(Exception):
    """A failure whose message says what happened and what to do."""


class InputError(ThermolearnError, ValueError):
    """An argument, config value or input file that cannot be used.

    It is a ValueError, raised before any work.

    Examples
    --------
    >>> import thermolearn as tl
    >>> try:
    ...     tl.steady_state("hebian", k=1, nu=1)
    ... except tl.InputError as error:
    ...     print(error)
    algorithm = 'hebian' is unknown. Did you mean 'hebbian'?
    """


class StoreError(ThermolearnError):
    """A results folder that cannot be read or written."""


def shown(value: object) -> str:
    """A user's value, short enough for a message. Fingerprints ignore it: use it in no result."""
    text = repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= _MAX_SHOWN else f"{text[: _MAX_SHOWN - 3]}..."


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The remedy for a word that is not among the choices. Fingerprints ignore it: use it in no result."""
    spelt = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(str(word).lower(), spelt, n=1)
    return f"Did you mean {spelt[close[0]]!r}?" if close else f"Choose from: {', '.join(spelt.values())}."
