"""Binary and gzipped files, and data that are known by their checksum."""

import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from thermolearn import InputError
from thermolearn.study import data_file
from thermolearn.study.data import checksum, compact
from thermolearn.study.data_file import reading as reader

IMAGES = np.random.default_rng(0).integers(256, size=(5, 2, 3), dtype=np.uint8)
ROWS, DIGITS = IMAGES.reshape(5, 6), np.array([3, 8, 5, 8, 0], np.uint8)


def saved(save, *array, **named):
    buffer = io.BytesIO()
    save(buffer, *array, **named)
    return buffer.getvalue()


def idx(array, code=0x08):
    return bytes([0, 0, code, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


FORMATS = {
    "csv": saved(np.savetxt, ROWS),
    "npy": saved(np.save, IMAGES),
    "npy by columns": saved(np.save, np.asfortranarray(ROWS, ">f8")),
    "npz": saved(np.savez_compressed, images=IMAGES, digits=DIGITS),
    "idx": idx(IMAGES),
    "idx of floats": idx(IMAGES.astype(">f4"), 0x0D),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("content", FORMATS.values(), ids=FORMATS)
def test_every_format_is_the_same_cell(study, content, pack):
    table = study(pack(content), columns="1-6").tables[0]  # these few pixels could be identifiers
    assert np.array_equal(table.settings["patterns"], ROWS)
    assert table == study(FORMATS["idx"]).tables[0]


@pytest.mark.parametrize(
    "content",
    [gzip.compress(idx(DIGITS)), saved(np.save, DIGITS), b"3\n8\n5\n8\n0\n", b"y\n3\n8\n5\n8\n0"],
    ids=["gzipped idx", "npy", "text", "text with a header"],  # gzip's bytes hold the time
)
def test_labels_in_a_file_of_their_own(study, tmp_path, content):
    (path := tmp_path / "labels").write_bytes(content)
    own = study(FORMATS["idx"], label_file=str(path), positive=8)
    assert np.array(own.tables[0].settings["labels"]).tolist() == [-1, 1, -1, 1, -1]
    assert [file.name for file in own.input_files] == ["mine.csv", "labels"]
    with pytest.raises(InputError, match="labels: it has 5 labels for 4 patterns"):
        study(idx(IMAGES[:4]), label_file=str(path), positive=8)


def test_arrays_of_an_archive_by_name(study):
    content = saved(np.savez, train=IMAGES, test=IMAGES[:2], kinds=np.array(list("abbab")))
    with pytest.raises(InputError, match=r"'train' \(5, 2, 3\), 'test' \(2, 2, 3\).*`array`"):
        study(content)
    assert study(content, array="train", label="kinds").remarks == [
        "mine.csv: 5 patterns of 6 entries; array 'train'; each flattened from 2 × 3; entries from columns "
        "1, 2, 3, 4, 5, 6; labels from array 'kinds'; left out: array 'test'; "
        "the label is +1 for 'b' (3) and −1 for 'a' (2)."
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", ["npy", "npz", "idx"])
def test_a_file_cut_anywhere_is_refused(study, name, pack):
    content = pack(FORMATS[name])
    for end in range(7, len(content), 11):
        with pytest.raises(InputError, match="cut short"):
            study(content[:end])


def test_a_second_array_in_a_npy_file_is_not_passed_over(study):
    with pytest.raises(InputError, match="more than one array"):
        study(FORMATS["npy"] * 2)


@given(arrays(float, (2, 2), elements=st.sampled_from([0, -0.0, 1, -1, 255, 256, -129, 0.5, 0.1, 1e300])))
def test_the_compact_form_keeps_every_number(array):
    assert np.array_equal(compact(array).astype(float), array)
    assert checksum(compact(array)) == checksum(compact(np.asfortranarray(array + 0.0)))
    assert checksum(compact(array)) != checksum(compact(array.reshape(1, 4)))


def test_the_checksum_is_pinned():
    """Stored cells are found by it."""
    assert checksum(compact(np.array([[1, 2.5]])))[:16] == "fc8661bb82203446"


def test_a_large_file_is_parsed_once_for_each_content_and_hints(tmp_path, monkeypatch):
    parse, parsed = reader._parse, []
    monkeypatch.setattr(reader, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(reader, "LARGE_BYTES", 0)
    monkeypatch.setattr(reader, "_parse", lambda *given: parsed.append(given) or parse(*given))
    (path := tmp_path / "a.csv").write_text("5;2\n3;4\n")
    first, again = (data_file.read(path, data_file.Hints()) for _ in range(2))
    assert (again, len(parsed)) == (first, 1)
    assert data_file.read(path, data_file.Hints(columns=["2"])).patterns.shape == (2, 1)
    path.write_text("5;2\n3;7\n")
    assert np.array(data_file.read(path, data_file.Hints()).patterns).tolist() == [[5, 2], [3, 7]]
    with pytest.raises(InputError, match="changed while it was being read"):
        np.array(again.patterns)
