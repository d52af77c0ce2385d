from pathlib import Path

import pytest

from gridsift import InputError
from gridsift.discharge.folders import find_recordings

FILES = """
d/void/a10.txt d/void/a2.txt d/void/day/b.NPY d/电晕/c.Wfm.csv d/电晕/c.csv d/loose.wav
d/void/.DS_Store d/void/photo.jpg d/out/pulses.csv d/out/report.html d/out/figures/a.svg
"""


@pytest.fixture
def listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in FILES.split():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    return lambda *paths: find_recordings([*map(Path, paths)])


def names(found):
    return [(entry.name, entry.label) for entry in found[0]]


def test_the_first_sub_folder_is_the_class(listed):
    assert names(listed("d")) == [
        ("loose.wav", None),
        ("void/a2.txt", "void"),
        ("void/a10.txt", "void"),
        ("void/day/b.NPY", "void"),
        ("电晕/c.Wfm.csv", "电晕"),
    ]
    (finding,) = listed("d")[1]
    assert finding.message.en.endswith(": 'photo.jpg'.")


def test_files_are_named_from_their_common_folder_and_only_once(listed):
    assert names(listed("d/void/a2.txt")) == [("a2.txt", None)]
    both = listed("d/void/a2.txt", "d/loose.wav", "d/../d/loose.wav")
    assert names(both) == [("void/a2.txt", None), ("loose.wav", None)]


def test_several_folders_are_classes(listed):
    assert names(listed("d/void/day", "d/电晕")) == [
        ("void/day/b.NPY", "day"),
        ("电晕/c.Wfm.csv", "电晕"),
    ]


@pytest.mark.parametrize(("path", "words"), [("e", "does not exist"), ("d/out", "no recordings")])
def test_nothing_to_read_is_an_error(listed, path, words):
    with pytest.raises(InputError, match=words):
        listed(path)
