"""Plain text with symbols such as Q_ex, as HTML."""

import re
from collections.abc import Collection

from markupsafe import Markup, escape

# One letter, perhaps with a tilde, and its subscript.
SUBSCRIPTED = re.compile(r"(?<!\w)([^\W\d_]\N{COMBINING TILDE}?)_([A-Za-z0-9]+)\b")
_POWER = re.compile(r"\^(?:\(([^()]*)\)|(\w+))")


def with_subscripts(text: str, symbols: Collection[str]) -> Markup:
    """For text that may hold a user's words: only the known symbols are set."""
    return Markup(
        SUBSCRIPTED.sub(lambda m: f"{m[1]}<sub>{m[2]}</sub>" if m[0] in symbols else m[0], str(escape(text)))
    )


def with_scripts(text: str) -> Markup:
    """For the project's own text: every subscript, and powers written as 2^p or G^(−β)."""
    lowered = SUBSCRIPTED.sub(r"\1<sub>\2</sub>", str(escape(text)))
    return Markup(_POWER.sub(lambda m: f"<sup>{m[1] or m[2]}</sup>", lowered))
