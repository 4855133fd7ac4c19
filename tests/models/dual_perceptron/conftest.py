import numpy as np
import pandas as pd
import pytest

from folders import DATA


@pytest.fixture(scope="session")
def reference():
    """Check values that were computed apart from this code, to eight digits."""
    return lambda name: pd.read_csv(DATA / "duality" / f"{name}.csv")


@pytest.fixture
def rng():
    return np.random.default_rng(1994)
