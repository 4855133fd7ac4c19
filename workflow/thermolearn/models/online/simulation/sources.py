"""Where a run's inputs come from, and the method that simulates each source."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from thermolearn.models.online.cost import INPUTS
from thermolearn.models.online.simulation import block, gaussian
from thermolearn.models.online.structured import simulation as structured
from thermolearn.models.online.structured.rows import Rows, check_columns, check_options
from thermolearn.models.online.structured.spectrum import Modes, Spectrum, check_spectrum


class Source(NamedTuple):
    """`start(model, stream)` returns a run and its `advance`. `inputs` is a word of `INPUTS`, or the rows."""

    start: Callable[..., Any]
    inputs: Any
    spectrum: Spectrum = ()

    @property
    def rows(self) -> Rows | None:
        return self.inputs if isinstance(self.inputs, Rows) else None

    @property
    def name(self) -> str:
        """For seeds. Data sets share their random numbers, so that two of them meet the same teachers."""
        return "real" if self.rows else self.inputs

    @property
    def is_isotropic(self) -> bool:
        return not (self.rows or self.spectrum)

    def check_sizes(self, sizes: Sequence[int]) -> None:
        for n in sizes:
            if self.rows:
                check_columns(self.rows.n, n)
            if self.spectrum:
                Modes.of(self.spectrum).sizes(n)


def source_of(inputs: Any = None, spectrum: Any = None, centre: bool = False, scale: bool = False) -> Source:
    """Inputs that are left out are the paper's ±1, or Gaussian if they have a spectrum."""
    spectrum = check_spectrum(spectrum)
    if inputs is None:
        inputs = "gaussian" if spectrum else "binary"
    word = INPUTS.check(inputs) if isinstance(inputs, str) else None
    check_options(word, bool(spectrum), centre, scale)
    if word is None:
        rows = Rows.of(inputs, centre, scale)
        return Source(partial(structured.with_rows, rows), rows)
    if spectrum:
        return Source(partial(structured.with_spectrum, Modes.of(spectrum)), word, spectrum)
    return Source((block if word == "binary" else gaussian).start, word)
