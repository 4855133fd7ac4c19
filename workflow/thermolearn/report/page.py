"""Fill the page's template. Jinja escapes every text that comes from a user."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2

from thermolearn.study.claims import NOT_TESTED, VERDICTS


def _plotly_script() -> str:
    from plotly.offline import get_plotlyjs

    return get_plotlyjs()


def render(
    template: str, studies: Sequence[Mapping[str, Any]], claims: Sequence[Mapping[str, str]], **context: Any
) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    figures = [figure for study in studies for figure in study["figures"]]
    tested = [claim for claim in claims if claim["verdict"] != NOT_TESTED]
    tally = Counter(claim["verdict"] for claim in claims)
    return environment.from_string(template).render(
        studies=studies,
        redrawn=sorted((one for one in figures if one["reproduces"]), key=lambda one: one["reproduces"]),
        tested=sorted(tested, key=lambda claim: -VERDICTS.index(claim["verdict"])),
        untested=[claim for claim in claims if claim["verdict"] == NOT_TESTED],
        tally={verdict: tally[verdict] for verdict in VERDICTS},
        plotly=_plotly_script() if any(figure["maps"] for figure in figures) else "",
        **context,
    )
