import contextlib
import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop.tables import MAX_ROWS, Row, read_table


def read(text):
    return [(row.text("id"), row.whole("unit_cents")) for row in read_table(text, "/t.tsv", ("id", "unit_cents|cents"))]


@pytest.mark.parametrize(
    "text",
    [
        "id\tunit_cents\na\t1200\nb\t7\n",
        "\ufeffid,unit_cents\r\na,1200\r\nb,7",
        "sep=;\rUnit Cents ; note ; ID\r1.200;x;a\r7,00;;b\r",
        'Prices, spring\n\nid,cents,\n\n,,\n"a", "1,200",\n# checked\nb,7\n',
        "| id | unit_cents |\n|---|--:|\n| a | 1 200 |\n| b | 7 |\n",
        "id\tunit_cents\na\t1200\nid\tunit_cents\nb\t7\t\t\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert read(text) == [("a", 1200), ("b", 7)]


@given(
    st.lists(st.tuples(st.integers(0, 10**12), st.text("ab ,;|\t\"'é")), min_size=1),
    st.sampled_from("\t,;|"),
    st.permutations(range(3)),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_a_spreadsheet_writes_reads_back(rows, separator, order, ending):
    table = [("ID", "Unit-Cents", "note"), *((f"r{n}", *row) for n, row in enumerate(rows))]
    csv.writer(out := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(
        [row[at] for at in order] for row in table
    )
    assert read(out.getvalue()) == [row[:2] for row in table[1:]]


@given(st.text('\t,"\n\r 019.#a\0²٣'))
def test_any_text_is_read_or_refused(body):
    with contextlib.suppress(Abstain):
        assert all(id and cents >= 0 for id, cents in read("id,cents\n" + body))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1: no header has the columns id, unit_cents"),
        ("Title\nid,price\na,1\n", "line 2: no header has the columns unit_cents"),
        ("id,cents,cents\na,1,2\n", "line 1: the header has cents twice"),
        ("id,cents\n", "line 1: the header has no rows"),
        ("id,cents\na,1\n\nb,1,5\n", "line 4: the row has 3 cells and the header has 2"),
        ("id,size,cents,note\na,3,4\n", "line 2: the row has 3 cells"),
        ("id,cents\na,1\na,2\n", "line 3: id is 'a', as on line 2"),
        ("id,cents\na,12.50\n", "line 2: unit_cents is '12.50', not a whole number"),
        ("id,cents\na,1.000\n", "line 2: unit_cents is '1.000', which reads two ways"),
        ("id,cents\na,\n", "line 2: unit_cents is empty"),
        ('id,cents,note\na,1,"6 inch\nb,2,x\n', "line 2: a quote is opened"),
        ("i\0d\0", "line 1: this is not UTF-8"),
    ],
)
def test_a_broken_table_names_the_file_the_line_and_the_cause(text, cause):
    with pytest.raises(Abstain, match=f"/t.tsv, {cause}"):
        read(text)


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(Abstain, match="the limit is 50,000 rows"):
        read("id,cents\n" + "".join(f"{n},1\n" for n in range(MAX_ROWS + 1)))


@pytest.mark.parametrize(
    "cell", ["2029-03-01T04:30:00Z", "2029-03-01 06:00+01:30", "01.03.2029 04:30", "2029/03/01 04:30:00 UTC"]
)
def test_a_time_is_read_in_each_unambiguous_spelling(cell):
    assert Row("/t.tsv", 2, {"at": cell}).moment("at") == datetime(2029, 3, 1, 4, 30, tzinfo=UTC)


@pytest.mark.parametrize("cell", ["01/03/2029 04:30", "2029-03-01", "0001-01-01T00:00+05:00"])
def test_a_time_that_is_ambiguous_or_incomplete_is_refused(cell):
    with pytest.raises(Abstain, match="line 2: at is"):
        Row("/t.tsv", 2, {"at": cell}).moment("at")
