"""Where a run's inputs come from, and the method that simulates each source."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from thermolearn.models.online.inputs.rows import Rows, check_columns, check_options
from thermolearn.models.online.inputs.spectrum import Modes, Spectrum, check_spectrum
from thermolearn.models.online.simulation import block, gaussian, structured
from thermolearn.models.online.simulation.estimates import INPUTS


class Source(NamedTuple):
    """A kind of inputs with its simulator. `start(model, stream)` returns a run and its `Advance`."""

    method: str  # the simulator's name in messages
    implemented: tuple[str, ...]  # the parameters that it implements
    start: Callable[..., Any]
    inputs: Any  # a word of `INPUTS`, or the rows
    spectrum: Spectrum = ()

    @property
    def rows(self) -> Rows | None:
        return self.inputs if isinstance(self.inputs, Rows) else None

    @property
    def name(self) -> str:
        """The inputs' name in seeds. All data sets share one, so that they meet the same teachers."""
        return "real" if self.rows else self.inputs

    @property
    def is_isotropic(self) -> bool:
        return not (self.rows or self.spectrum)

    def check_sizes(self, sizes: Sequence[int]) -> None:
        """Refuse numbers of weights that do not fit the rows or the spectrum."""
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
        start = partial(structured.with_rows, rows)
        return Source("the simulator for rows of data", structured.IMPLEMENTED_FOR_ROWS, start, rows)
    if spectrum:
        start = partial(structured.with_spectrum, Modes.of(spectrum))
        return Source(
            "the simulator for a spectrum", structured.IMPLEMENTED_FOR_SPECTRA, start, word, spectrum
        )
    if word == "binary":
        return Source("the simulator for ±1 inputs", block.IMPLEMENTED, block.start, word)
    return Source("the simulator for Gaussian inputs", gaussian.IMPLEMENTED, gaussian.start, word)
