"""A column of identifiers is no entry unless the config says so, whatever its name, place and format."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from thermolearn import InputError

MEASURED = np.random.default_rng(0).normal(size=(12, 3))
SERIAL = st.lists(st.integers(0, 10**9), min_size=3, max_size=12, unique=True)


def answers(reading, content, **keys):
    """The patterns under each setting that the question offers."""
    with pytest.raises(InputError, match="may only number the rows") as question:
        reading(content, **keys)
    offered = re.findall(r"columns: (\[.*?\])", str(question.value))
    return [reading(content, columns=yaml.safe_load(one), **keys)[0].tolist() for one in offered]


@settings(max_examples=25)
@given(SERIAL, st.sampled_from(["specimen", "Nr.", "x0"]), st.integers(0, 3))
def test_the_question_offers_both_readings(reading, serial, name, place):
    frame = pd.DataFrame(MEASURED[: len(serial)], columns=["x", "y", "z"])
    frame.insert(place, name, serial)
    content = frame.assign(kind=1).to_csv(index=False)
    expected = [frame.to_numpy().tolist(), MEASURED[: len(serial)].tolist()]
    assert answers(reading, content, label="kind") == expected


NUMBERINGS = {
    "subjects": np.arange(12) // 3,
    "unsorted subjects": np.repeat([31, 7, 19, 2], 3),
    "subjects in turn": [1, 3, 2, 9, 5] * 2 + [1, 3],
    "shuffled subjects": [2, 1, 1, 3, 2, 4, 4, 3, 1, 4, 2, 3],
    "long codes": [1001, 1017, 1001, 1001] * 3,
    "one twice": [*range(90, 79, -1), 85],
    "a countdown": np.arange(12) - 12,
    "a clock": 1.7e9 + 0.1 * np.arange(12),
}


@pytest.mark.parametrize(("save", "place"), [(np.save, 0), (np.savetxt, 2)])
@pytest.mark.parametrize("numbering", NUMBERINGS)
def test_in_a_bare_matrix(reading, save, place, numbering):
    save(buffer := io.BytesIO(), np.insert(MEASURED, place, NUMBERINGS[numbering], axis=1))
    assert answers(reading, buffer.getvalue())[1] == MEASURED.tolist()


def test_a_name_is_enough(reading):
    assert answers(reading, "x,PatientID\n0.5,7\n1.5,7\n")[1] == [[0.5], [1.5]]
    assert answers(reading, "x,ID\n0.5,7.1\n1.5,7.2\n")[1] == [[0.5], [1.5]]


def test_counts_signs_and_pixels_get_no_question(reading):
    rng = np.random.default_rng(1)
    for values in (rng.poisson(3, (40, 4)), rng.choice([-1, 1], (6, 4)), rng.integers(256, size=(300, 4))):
        assert np.array_equal(reading(pd.DataFrame(values, columns=[*"abcd"]).to_csv(index=False))[0], values)


@pytest.mark.parametrize("columns", ["2-1", "0-2", "1-3"])
def test_a_range_lies_within_the_columns(reading, columns):
    with pytest.raises(InputError, match="no range of its columns, which are 1-2"):
        reading("0.5,1\n2,3\n", columns=columns)
