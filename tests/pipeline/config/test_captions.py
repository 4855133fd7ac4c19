"""A caption gives the values that a study ran with."""

import numpy as np
import pytest

from study_runner import study_of
from thermolearn.pipeline.config.captions import parameters, value_in_words

ONLINE = {"algorithms": "hebbian", "k": 1, "nu": 1, "t": 1}


def test_a_file_of_inputs_sets_the_size(tmp_path):
    np.save(tmp_path / "rows.npy", np.random.default_rng(1).normal(size=(100, 64)))
    caption = parameters(study_of(ONLINE | {"simulate": {"inputs": "rows.npy"}}, [tmp_path]))
    assert "simulate: (n: 64; inputs: rows.npy;" in caption


def test_a_spectrum_makes_the_inputs_gaussian():
    keys = ONLINE | {"simulate": {"n": 100}}
    assert "inputs: binary" in parameters(study_of(keys))
    assert "inputs: gaussian" in parameters(study_of(keys | {"spectrum": [0.5, 1.5]}))


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (tuple(np.linspace(1, 4, 9).tolist()), "9 values from 1 to 4 in equal steps"),
        (tuple(np.geomspace(1, 4, 9).tolist()), "9 values from 1 to 4 in equal ratios"),
        ((3, 9, 0, 1, 1, 1, 1, 1, 2), "9 values from 0 to 9"),
        (tuple((t, 1.0) for t in range(9)), "9 rows from [0, 1] to [8, 1]"),
        ({"a": (0.0, 20.0)}, "a = [0, 20]"),
    ],
)
def test_long_values_in_words(value, words):
    assert value_in_words(value) == words
