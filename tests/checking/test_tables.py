import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublesix.checking import Mistake, tables

WANTED = ["Round", "Die-1", "Won"]
PLAIN = "Round,Die-1,Won\n1,6,True\n1000,2,False\n"


def values(table):
    return [table.integers(name, tables.TRUTH).tolist() for name in WANTED]


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace(",", "\t").encode("utf-16-be"),
        PLAIN.replace("\n", "\r\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace(",", " ").encode(),
        PLAIN.replace(",", ", ").encode(),
        PLAIN.replace("\n", ",\n").encode(),
        f"De Méré, round by round\n\n{PLAIN},,\n----\n".encode("cp1252"),
        b"sep=;\nWON;die_1;ROUND #\nyes;6,0;1\nno;2,0;1 000",
        b",Round,Die 1,Won\n0,1,6,1\n1,1000,2,0\n",
        b'Round,Die1,Won\n"1",1,6,TRUE\n"2",1000,2,FALSE\n',
        b'# Round,Die-1,Won,Pair\n1.0e+00,6.0,1.0,"(6, 6)"\n"1,000",2.0,0.0,"(2, 3)"\n',
    ],
)
def test_every_layout_reads_and_rewrites_the_same(data, tmp_path):
    table = tables.parse(data, WANTED, "x.csv")
    assert values(table) == [[1, 1000], [6, 2], [1, 0]]
    assert not table.misnamed
    table.write(tmp_path / "x.csv", np.array([1, 0, 1]), {"Round": (np.array([0, 1, 1]), ["7", "8"])})
    assert values(tables.read(tmp_path / "x.csv", WANTED)) == [[7, 8, 8], [2, 6, 2], [0, 1, 0]]


@st.composite
def layouts(draw):
    """A file with any separator, and with quotes, padding, line ends and blank lines that may differ at each turn."""
    separator = draw(st.sampled_from(",;\t|"))
    ends = st.sampled_from(["\n", "\r\n", "\r", "\r\r\n", "\n\n", "\n  \n", "\n-----\n", f"\n{separator * 2}\n"])
    dresses = st.sampled_from(["{}", '"{}"', " {}", "{:>6}", "{:<6}", ' "{}"'])
    notes = st.sampled_from([[], [""], ["é"], ['"a,;|\t\n""b"""'], ["3", "4"]])
    rows = draw(st.lists(st.tuples(st.integers(0, 9999), st.integers(1, 6), st.integers(0, 1)), min_size=1, max_size=6))
    lines = [[*WANTED, "Note"], *([draw(dresses).format(value) for value in row] + draw(notes) for row in rows)]
    text = draw(st.sampled_from(["", "My rolls\n\n"])) + "".join(separator.join(line) + draw(ends) for line in lines)
    text = text.rstrip("\r\n") if draw(st.booleans()) else text
    return rows, text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(layouts())
def test_writing_the_same_rows_gives_the_same_bytes(tmp_path_factory, layout):
    (rows, data), path = layout, tmp_path_factory.getbasetemp() / "same.csv"
    table = tables.parse(data, WANTED, "x.csv")
    assert list(zip(*values(table), strict=True)) == rows
    table.write(path, np.arange(len(rows)), {})
    assert path.read_bytes() == data


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text('aé ,;"\r\n\t|'), min_size=1), st.sampled_from(",;\t| "), st.sampled_from([0, csv.QUOTE_ALL]))
def test_any_text_that_csv_writes_is_read_and_written_as_csv_does(tmp_path_factory, texts, separator, quoting):
    file, path = io.StringIO(), tmp_path_factory.getbasetemp() / "texts.csv"
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([WANTED, *([1, text, 2] for text in texts)])
    table, rows = tables.parse(file.getvalue().encode(), WANTED, "x.csv"), np.arange(len(texts))
    assert [table.text("Die-1", row) for row in rows] == texts
    table.write(path, rows, {"Won": (rows, texts)})
    written = csv.reader(io.StringIO(path.read_bytes().decode(), newline=""), delimiter=separator)
    assert list(written) == [WANTED, *(["1", text, text] for text in texts)]


def test_a_quote_within_a_cell_opens_nothing():
    table = tables.parse(b'Round,Note,Won\n1,a 1" die,1\n2, "6, 6",0\n', ["Round", "Won"], "x.csv")
    assert table.integers("Won").tolist() == [1, 0]


def test_line_ends_and_staying_columns_keep_their_places(tmp_path):
    table = tables.parse(b"Round,Die-1,Won\r\n 5, 6,1\r\n\r\n 7,'2',0\r\n10,3,0", WANTED, "x.csv")
    table.write(tmp_path / "x.csv", np.array([2, 0, 1]), {}, staying=["Round"])
    assert (tmp_path / "x.csv").read_bytes() == b"Round,Die-1,Won\r\n 5,3,0\r\n\r\n 7, 6,1\r\n10,'2',0"


def test_an_index_still_counts_the_rows(tmp_path):
    table = tables.parse(b",Round,Die-1,Won\n0,5,6,0\n1,5,2,0\n2,5,3,0\n", WANTED, "x.csv")
    table.write(tmp_path / "x.csv", np.array([2, 2]), {})
    assert (tmp_path / "x.csv").read_text(encoding="utf-8") == ",Round,Die-1,Won\n0,5,3,0\n1,5,3,0\n"


@pytest.mark.parametrize(("cells", "numbers"), [("999\n1.000", [999, 1000]), ("1.000\n2.000", [1, 2])])
def test_a_point_groups_thousands_only_where_the_column_shows_it(cells, numbers):
    assert tables.parse(f"Round\n{cells}".encode(), ["Round"], "x.csv").integers("Round").tolist() == numbers


def test_other_cells_are_unreadable():
    table = tables.parse(b"Round,x\nnan,1\ninf,1\n2.5,1\n-3,1\n,1\nTrue,1\n99999999999,1\n", ["Round"], "x.csv")
    assert set(table.integers("Round")) == {tables.UNREADABLE}


def test_a_similar_header_is_found_and_reported():
    table = tables.parse(b"Round,Dice1,Total\n1,2,3\n", WANTED, "x.csv")
    assert (table.columns, table.misnamed) == ({"Round": 0, "Die-1": 1}, {"Die-1": "Dice1"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b"1,2\n3,4\n", "should name the columns"),
        (PLAIN.encode() + b"1,2,3,4,5\n", "row 3 has 5 values, not 3"),
        (PLAIN.encode() + b'1,"2', "cannot be read as a table"),
        (b"Round,Won" + b",x" * 200, "more than 100 columns"),
    ],
)
def test_what_is_no_table_gets_its_cause(data, cause):
    with pytest.raises(Mistake, match=cause):
        tables.parse(data, WANTED, "x.csv")


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "x.csv", "wb") as file:
        file.truncate(tables.MAX_BYTES + 1)
    with pytest.raises(Mistake, match="over 64 MB"):
        tables.read(tmp_path / "x.csv", WANTED)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"Round,Won\n"]), st.text('1a,;"\r\n \0²').map(str.encode) | st.binary())
def test_any_bytes_give_a_table_or_a_mistake(start, data):
    try:
        table = tables.parse(start + data, WANTED, "x.csv")
    except Mistake as mistake:
        assert "x.csv" in mistake.message
    else:
        assert all(len(table.integers(name)) == len(table) for name in table.columns)
