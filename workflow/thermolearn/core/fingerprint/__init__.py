"""A digest of what a function does: the syntax trees of the definitions that it reaches.

`syntax` says what counts in one statement, `outline` lists a module's definitions, and `reach` follows
the names from one definition to the next. Nothing is imported or run. Comments, docstrings, annotations,
layout, the module in which a definition lives and the Python version do not enter. Whatever cannot be
told from the source counts as reached, because a stale result is far worse than a needless computation.
"""

import hashlib
from functools import cache

from thermolearn.core.fingerprint.reach import Reach


@cache
def fingerprint(*references: str, wording: bool = True) -> str:
    """The digest of all code that these reach. Each is "module:name", or "module" for a whole module.

    Without `wording`, the texts of errors and the descriptions of parameters and variables stay out.
    """
    return hashlib.sha256(Reach.of(references, wording).text().encode()).hexdigest()[:12]
