import io
import json
import tracemalloc
import zipfile
from dataclasses import dataclass, field, make_dataclass
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mcf.arrays import Flags
from mcf.errors import InputError
from mcf.project.file.container import ARRAYS, HEADER, TREE, is_project, pack, unpack
from mcf.project.file.schema import named_types


@dataclass(frozen=True)
class Visit:
    day: int
    tests: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Ward:
    ill: Flags
    visits: dict[str, Visit | None] = field(default_factory=dict)
    rest: Any = None


TYPES = named_types(Ward)


def opened(content, types=TYPES, reserve=lambda _: None):
    return unpack(content, types, reserve)


def by_hand(tree, arrays=b"", version=1, compression=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", compression) as archive:
        archive.writestr(HEADER, json.dumps({"format_version": version}))
        archive.writestr(ARRAYS, arrays)
        archive.writestr(TREE, tree if isinstance(tree, str) else json.dumps(tree))
    return output.getvalue()


def test_plain_values_come_back_equal_and_of_the_same_type():
    values = [None, True, 2**70, 0.1, -np.inf, "é\ud800", b"\0a", (1, [2]), {(1, "a"): {2}}, frozenset("ab"), Visit(3)]
    back = opened(pack(values, TYPES))
    assert back == values
    assert list(map(type, back)) == list(map(type, values))


def test_arrays_come_back_bit_for_bit_and_what_was_shared_stays_shared():
    X = np.random.default_rng(0).normal(size=(7, 3)).T
    X[0] = np.nan
    ward = Ward(np.array([True, False]), rest=[X, X.astype(">f4"), np.empty((0, 4), int), sparse.csr_array(np.eye(3))])
    first, second = opened(pack([ward, ward], TYPES))
    assert first is second
    for back, array in zip(first.rest[:3], ward.rest, strict=False):
        np.testing.assert_array_equal(back, array)
    np.testing.assert_array_equal(first.rest[3].toarray(), np.eye(3))


@pytest.mark.parametrize("rows", [slice(None), [2, 0], []])
def test_a_table_keeps_its_types_order_and_index(rows):
    table = pd.DataFrame(
        {
            "a": [0.5, np.nan, 2],
            "word": ["x", None, "x"],
            "n": [1, 2, 3],
            "b": [1.5, 2, 3],
            "level": pd.Categorical(["lo", None, "hi"], ["lo", "hi"], ordered=True),
            "count": pd.array([1, None, 3], "Int64"),
            "flag": pd.array([True, None, False], "boolean"),
            "day": pd.to_datetime(["2020-01-02", None, "2021-03-04"]),
            "mixed": [None, "a", 1],
        }
    ).iloc[rows]
    table.attrs["note"] = "kept"
    back = opened(pack(table, TYPES))
    pd.testing.assert_frame_equal(back, table)
    assert back.attrs == table.attrs


def test_a_new_field_with_a_default_reads_older_files_and_older_code_names_it():
    later = make_dataclass("Visit", [("day", int), ("tests", tuple[str, ...], ()), ("site", str, "home")], frozen=True)
    assert opened(pack(Visit(3), TYPES), named_types(later)) == later(3, (), "home")
    with pytest.raises(InputError, match=r"'Visit\.site', from a newer mcf"):
        opened(pack(later(3), named_types(later)))


def test_what_could_not_be_opened_is_not_saved():
    for value in (Visit("3"), np.array([None]), print):
        with pytest.raises(TypeError):
            pack(value, TYPES)


SPARSE = {"sparse": [{"array": ["<f8", [1]]}, {"array": ["<i8", [1]]}, {"array": ["<i8", [2]]}, {"tuple": [1, 1]}]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (by_hand(None, version=2), "format 2, from a newer mcf"),
        (by_hand(None, version="1"), "no format version"),
        (by_hand({"pathlib.Path": {}}), "'pathlib.Path', from a newer mcf"),
        (by_hand({"Visit": {"day": "3"}}), "Visit.day has the wrong type"),
        (by_hand({"Visit": {"day": 3, "tests": {"tuple": [1]}}}), "Visit.tests has the wrong type"),
        (by_hand({"Ward": {"ill": {"array": ["<f8", [1]]}}}, bytes(8)), "Ward.ill has the wrong type"),
        (by_hand({"Visit": {}}), "missing 1 required"),
        (by_hand({"array": ["|O", [1]]}, bytes(8)), "unreadable 'array'"),
        (by_hand({"array": ["<f8", [10**6, 10**6]]}, bytes(8)), "declared larger than the file"),
        (by_hand({"array": ["<f8", [-1]]}, bytes(8)), "declared larger than the file"),
        (by_hand({"array": ["<f8", [10**9, 0]]}), "unpacks to more than the limit"),
        (by_hand(SPARSE, np.array([0, 5, 0, 1], "<i8").tobytes()), "indices must be < 1"),
        (by_hand({"shared": [0, {"tuple": []}]}), "unreadable 'shared'"),
        (by_hand(None, bytes(8)), "arrays do not match"),
        (by_hand("[" * 100 + "]" * 100), "nested too deeply"),
        (by_hand("[" * 10**6), "nested too deeply"),
        (by_hand(None, compression=zipfile.ZIP_BZIP2), "unusual way"),
        (by_hand(None)[:-30], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_gives_the_cause(content, cause):
    assert is_project(content)
    with pytest.raises(InputError, match=cause):
        opened(content)


def test_small_files_that_would_take_much_memory_are_refused_before_they_do():
    def reserve(size):
        if size > 10**7:
            raise InputError("over budget")

    words = pack(pd.DataFrame({"word": ["a"] * 10**4}), TYPES)
    with zipfile.ZipFile(io.BytesIO(words)) as archive:
        long_words = by_hand(archive.read(TREE).decode().replace('"a"', f'"{"a" * 10**4}"'), archive.read(ARRAYS))
    opened(words, reserve=reserve)
    for content in (pack(np.zeros(3 * 10**6), TYPES), by_hand("[" + "[]," * 10**6 + "0]"), long_words):
        tracemalloc.start()
        with pytest.raises(InputError, match="over budget"):
            opened(content, reserve=reserve)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 10**7
