"""A large file is read in blocks, whose edges must change nothing."""

import pytest
from pandas.testing import assert_frame_equal

from gridsift.core.errors import InputError
from gridsift.files import delimited, saved, text
from tests.files.reading import columns, told

ROWS = "1.50,2,a\n" * 250  # past the top, which is looked at cell by cell


@pytest.fixture
def small_blocks(monkeypatch):
    def shrink():
        monkeypatch.setattr(delimited, "_BLOCK_BYTES", 200)
        monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 20)
        monkeypatch.setattr(text, "_SAMPLE_BYTES", 1000)
        monkeypatch.setattr(saved, "_HELD_BYTES", 0)

    return shrink


@pytest.mark.parametrize(
    "below",
    [
        "n/a,n/a,n/a\n" * 40 + ",-,\n<0.1,ND,b\nn/a,3,b\n" * 20,
        '1,2,"one\r\ntwo, three\nfour"\n' * 60,
        "x,y,c\n\n" + ROWS + "1,2,a,,\n" + ROWS + "Total,,\n",
        '"1,234.5",2.5,001\n' + ROWS,
        "1,99999999999999999999,TRUE\n" * 40,
        "low,2,a\n" * 400,
    ],
    ids=["gaps", "line breaks", "no data", "thousands", "huge", "labels"],
)
def test_blocks_give_what_the_whole_file_does(load, small_blocks, below):
    whole = load("x,y,c\n" + ROWS + below)
    small_blocks()
    parts = load("x,y,c\n" + ROWS + below)
    assert_frame_equal(parts.frame, whole.frame, check_exact=True)
    assert_frame_equal(parts.as_typed(), whole.as_typed())
    assert parts.as_typed(["x"])["x"][0] == "1.50"
    assert (told(parts), list(parts.lines)) == (told(whole), list(whole.lines))


@pytest.mark.parametrize("cell", ["+2.5E-001", ".25", " 0.25 ", "25.e-2"])
def test_plain_numbers_beside_a_word(load, cell):
    assert columns(load(f"x,y,c\n{ROWS}{cell},1,a\nn/a,1,a\n"))["x"][-2:] == [0.25, None]


def test_a_columns_usual_word_is_told_from_its_other_gaps(load, small_blocks):
    small_blocks()
    table = load("x,y,c\n" + ROWS + "ND,1,a\n" * 90 + ",1,a\nn/a,1,a\n" + "ND,1,a\n" * 90)
    assert columns(table)["x"][339:343] == [0, None, None, 0]
    assert "1 cell read as missing: 'n/a' (line 343)" in told(table)
    assert "180 cells read as 0: 'ND' (line 252)" in told(table)


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("1,2", "the row has 2"),
        ("1,2,a,b", "the row has 4"),
        ('1,2,"a', "a cell does not end"),
        ('"1.234,5",1,a', r"1.234,5' \(line"),
    ],
)
@pytest.mark.parametrize("n_more", range(0, 24, 6))
def test_a_fault_is_named_wherever_it_falls_in_a_block(load, small_blocks, row, fault, n_more):
    small_blocks()
    with pytest.raises(InputError, match=fault) as error:
        load("x,y,c\n" + ROWS + "1,2,a\n" * n_more + f"{row}\n" + ROWS)
    assert f"line {252 + n_more}" in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "gbk"])
def test_the_first_text_beyond_ascii_shows_the_encoding(load, small_blocks, encoding):
    small_blocks()
    content = "\ufeff" * (encoding == "utf-16-be") + "x,y,c\n" + ROWS + "1,2,上部过热\n" * 200
    table = load((content + "1,2,髙溫\n").encode(encoding))
    assert columns(table)["c"][-2:] == ["上部过热", "髙溫"]


def test_a_later_change_of_encoding_is_named(load, small_blocks):
    small_blocks()
    with pytest.raises(InputError, match="line 302: this is not utf-8"):
        load(("x,c\n" + "1,过热\n" * 300).encode() + "1,过热\n".encode("gbk"))


def test_a_large_file_that_changes_is_not_mixed_with_its_old_self(load, small_blocks):
    small_blocks()
    table = load("x,y,c\n" + ROWS)
    table.path.write_text("x,y,c\n9,9,z\n" + ROWS)
    with pytest.raises(InputError, match="changed while it was read"):
        table.as_typed()
