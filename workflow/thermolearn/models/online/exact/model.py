"""The record of one cell's parameters, which the compiled Hamiltonian reads from an array of floats."""

from typing import Any

import numpy as np
from numba import from_dtype
from numba.extending import intrinsic

from thermolearn.learning.knots import MAX_KNOTS

MAX_MODES = 16  # the solver's time grows as their cube
NODES = 20  # of a panel of `panels.py`
MAX_PANELS = 150  # on each side of z = 0, rejected ones included; after more an average counts as divergent

# The array is one such record, followed by the constants of a formula's F.
MODEL = np.dtype(
    [(name, "i8") for name in ("kick", "address")]  # of the compiled K, and of a formula's F
    + [(name, "f8") for name in ("k", "unit", "nu", "batch_size", "flip", "field_noise", "drift", "L")]
    + [("eigenvalues", "f8", MAX_MODES), ("shares", "f8", MAX_MODES)]
    # For the quadrature: values at one panel's nodes, the sums so far, and the logarithm of their unit.
    + [(name, "f8", NODES) for name in ("f", "whole", "tail")]
    + [("sums", "f8", 10), ("log_unit", "f8")]
    # The panels of the last adaptive quadrature: their place in z, their forces, and the logarithms of their
    # parts of the average and of the whole. They serve again while `is_nearby` is set.
    + [("is_nearby", "f8"), ("kept_count", "i8"), ("kept_f", "f8", (2 * MAX_PANELS, NODES))]
    + [(name, "f8", 2 * MAX_PANELS) for name in ("kept_start", "kept_length", "kept_log_part")]
    + [("kept_log_sum", "f8")]
    + [("work", "f8")]  # of the last K, in the units of `least_action`
    # The z between which F is smooth. If F reads Q, they hold for the Q beside them.
    + [("reads_Q", "i8"), ("knots_Q", "f8"), ("knot_count", "i8"), ("knots", "f8", MAX_KNOTS)]
)
MODEL_SIZE = MODEL.itemsize // 8


def _model_in(typing_context: Any, data: Any) -> Any:
    """In compiled code, the record at the start of `data`. NumPy's `view` would take 0.4 s to compile."""
    record = from_dtype(MODEL)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        start = context.make_array(data)(context, builder, arguments[0]).data
        return builder.bitcast(start, context.get_value_type(record))

    return record(data), generate


model_in: Any = intrinsic(_model_in)
