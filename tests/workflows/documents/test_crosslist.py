import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import Crosslist
from bitgn_agent.shop.scans import read_purchase_request
from bitgn_agent.workflows.crosslist import crosslist
from tests.workflows.documents.fernwick import GLAZE, LARGE, WHEEL, product
from tests.workflows.documents.paper import scanned

PATH, GUIDE, EXPORT = "/uploads/request.txt", "/docs/crosslist.md", "/exports/out.tsv"
POLICY = """# Crosslists

Match an item only if its description and all specs match a single product. Put the catalogue name in
`requested_description`, even if a spec conflicts.

When a spec conflicts, set `match_status` to `differs`. Leave `matched_sku` and `matched_product_name` empty, and set
`available_today` and `fulfillable_qty` to zero. On an exact match, set `match_status` to `same`.

`available_today` = `max(on_hand - reserved, 0)`. `fulfillable_qty` = `min(requested_qty, available_today)` if
`branch_open` is true, else `0`.

Reasons:

- `all in stock`
- `too few here`
- `we are shut`
- `specs differ`

Columns:

```
line_no, competitor_code, requested_description, branch_open, match_status, matched_sku,
available_today, short_qty, reason
```

Separate cells with tabs.
"""
SCAN = """CLAYMART TRADE DESK
Target branch: Fernwick Osby West
-----------------------------------
1    2   CM-A0S1I5   ORSO EMBER 150 KILN SIZE
                     25
     specs: volume l=25; vented=TRUE; lining=soft
          OCR REVIEW
            brick
2    7   CM-B7       Tosk 50 potter wheel
     specs: power
            w=250; weight kg=12.5
3    4   CM-C9       Tosk 50 potter wheel
     specs: weight kg=14.5
     note: check first
===================================
| RECEIVED     |  Total lines: 3
x x x ////  Total units: 13
"""
REPORT = [
    ["1", "CM-A0S1I5", "Orso Ember 150 kiln size 25", "true", "same", LARGE, "2", "0", "all in stock"],
    ["2", "CM-B7", "Tosk 50 potter wheel", "true", "same", WHEEL, "5", "2", "too few here"],
    ["3", "CM-C9", "Tosk 50 potter wheel", "true", "differs", "", "0", "4", "specs differ"],
]


@pytest.fixture
def report(open_shop):
    async def make(scan=SCAN, policy=POLICY, files=None):
        shop = await open_shop({PATH: scan, GUIDE: policy} | (files or {}))
        decision = await crosslist(Crosslist(export=EXPORT), shop)
        (write,) = decision.effects
        assert (decision.message, write.path, decision.evidence) == (EXPORT, EXPORT, (PATH, GUIDE))
        assert write.content.endswith("\n")
        return [line.split("\t") for line in write.content.splitlines()]

    return make


async def test_the_report_has_the_policys_columns_statuses_and_reasons(report):
    header, *rows = await report()
    assert ", ".join(header) in POLICY.replace("\n", " ")
    assert rows == REPORT


async def test_a_closed_branch_shows_its_stock_and_supplies_nothing(report):
    _, first, _, third = await report(SCAN.replace("Osby West", "Tarnside"))
    assert (first[3], *first[6:], third[-1]) == ("false", "2", "2", "we are shut", "specs differ")


@pytest.mark.parametrize(
    ("old", "new"),
    [("potter wheel", "poter whel"), ("weight kg=12.5", "weght kg=12,50"), ("w=250", "w=25O"), ("\n", "\r\n\r\n")],
)
async def test_noise_changes_nothing(report, old, new):
    assert (await report(SCAN.replace(old, new)))[1:] == REPORT


@pytest.mark.parametrize("spec", ["weight kg=125", "weight kg=not 12.5", "colour=red"])
async def test_a_spec_that_the_product_lacks_is_a_mismatch(report, spec):
    assert (await report(SCAN.replace("weight kg=14.5", spec)))[3] == REPORT[2]


@given(st.integers())
def test_stamps_marks_and_swapped_characters_leave_the_items_whole(seed):
    items = read_purchase_request(scanned(SCAN.replace("|", "").replace("RECEIVED", ""), seed, 0.2, 0), PATH).items
    assert [(i.quantity, len(i.description.split()), len(i.specs), i.noted) for i in items] == [
        (2, 6, 3, False),
        (7, 4, 2, False),
        (4, 4, 1, True),
    ]


@given(st.lists(st.sampled_from(SCAN.splitlines()) | st.text(max_size=9)))
def test_shuffled_lines_are_refused_or_numbered_in_order(lines):
    with contextlib.suppress(Abstain):
        items = read_purchase_request("\n".join(lines), PATH).items
        assert [item.number for item in items] == list(range(1, len(items) + 1))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("units: 13", "units: 14", "line 17: the request states 14 units, but lists 13"),
        ("2    7   CM-B7", "4    7   CM-B7", "line 9: item 4 stands where item 2 is due"),
        ("w=250;", "w=250", "line 9: the spec .* is not key=value"),
        ("   25\n", "   40\n", "line 4: .* is not the name of one product"),
        ("OCR REVIEW", "BOOKED", "line 4: the spec 'lining' either conflicts"),
        ("Osby West", "Elsewhere", "does not name exactly one"),
        (SCAN[SCAN.index("===") :], "", "may be cut short"),
    ],
)
async def test_a_broken_request_names_the_line_and_the_cause(report, old, new, cause):
    with pytest.raises(Abstain, match=f"{PATH}.*{cause}"):
        await report(SCAN.replace(old, new))


@pytest.mark.parametrize("name", ["=SUM(A1) glaze", "+1 glaze", "@cmd glaze", "-2 glaze", '"=1" glaze'])
async def test_a_name_does_not_become_a_formula_or_another_cell(report, name):
    files = {f"/proc/products/{GLAZE}.json": product(GLAZE, f"{name}\tpot", 1150)}
    _, row = await report(f"Branch: Osby West\n1 1 CM-A1 {name} pot\nTotal units: 1\n", files=files)
    assert (len(row), row[2]) == (9, f"'{name} pot")


@pytest.mark.parametrize(
    "policy",
    [
        POLICY + "\n## History\n\nOur first report was typed on a borrowed machine. Questions go to the buying team.\n",
        "\ufeff" + POLICY.replace("\n", "\r\n").replace("- `", "* `"),
    ],
)
async def test_harmless_edits_to_the_policy_cost_nothing(report, policy):
    assert (await report(policy=policy))[1:] == REPORT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reserved, 0)", "reserved - 1, 0)"),
        ("is true", "is false"),
        ("all specs", "most specs"),
        ("to zero", "to 1"),
        ("with tabs", "with commas"),
        ("with tabs.", "with tabs. Sort the rows by SKU."),
        ("with tabs.", "with tabs. Add a total row."),
        ("with tabs.", "with tabs. Never list kilns."),
        ("with tabs.", "with tabs. On an exact match, set `match_status` to `other`."),
        ("short_qty,", "unit_price,"),
        ("- `we are shut`", "- `we are shut`\n- `recalled`"),
        ("- `we are shut`\n", ""),
        ("Reasons:", "The reason is the first that fits:"),
        ("On an exact match, set `match_status` to `same`.", ""),
    ],
)
async def test_a_rule_that_code_would_not_obey_stops_the_job(report, old, new):
    with pytest.raises(Abstain, match=GUIDE):
        await report(policy=POLICY.replace(old, new))
