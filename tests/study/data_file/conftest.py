import numpy as np
import pytest

from study_runner import study_of


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A study of the file mine.csv with this content, be it text or bytes."""
    path = tmp_path_factory.mktemp("patterns") / "mine.csv"

    def study(content, **keys):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return study_of({"kind": "patterns", "file": str(path), "list_domains": False, **keys})

    return study


@pytest.fixture(scope="module")
def reading(study):
    def reading(content, **keys):
        settings = study(content, **keys).tables[0].settings
        return np.array(settings["patterns"]), settings["labels"] and np.array(settings["labels"])

    return reading
