import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.policy import Document
from bitgn_agent.policy.addenda import CountScope, Hold, addendum
from bitgn_agent.policy.bullets import read_bullet
from bitgn_agent.policy.lexicon import ACTIONS
from bitgn_agent.policy.rulebook import read_rulebook

names = st.from_regex(r"[a-z]{3,8}_[a-z]{3,8}", fullmatch=True)
PIECES = [
    "`status`",
    "is",
    "not",
    "`a`",
    "or",
    "role",
    "`/bin/id`",
    "\n- ",
    "\n# ",
    "only when:",
    "5 percent",
    "|",
    "`",
]


@given(st.lists(names, min_size=1, max_size=4, unique=True), st.booleans())
def test_any_list_of_statuses_is_read(values, negated):
    listed = " or ".join(f"`{value}`" for value in values)
    [condition] = read_bullet(f"The payment's `status` is {'not ' * negated}{listed}.", "return")
    assert (condition.fact, condition.values) == ("payment.status", tuple(values))
    assert condition.holds({"payment": {"status": values[-1]}}) is not negated


@given(st.sampled_from(["unless", "except", "never", "not", "or", "7", "and `other`", "yesterday"]))
def test_a_leftover_word_leaves_a_bullet_unread(word):
    assert read_bullet(f"The basket `status` is `active`, {word} still.", "basket") is None


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map(" ".join), st.sampled_from(list(ACTIONS))
)
def test_junk_never_reads_as_a_whole_policy(text, job):
    book = read_rulebook(job, Document("/docs/x.md", text))
    assert book.unread or book.conditions
    assert addendum(Document("/docs/x.md", text)) is None


@given(st.integers(1, 999_999), st.integers(1, 40), st.integers(1, 40), st.sampled_from([" ", "\n  "]))
def test_caps_are_read_wherever_the_line_breaks(threshold, low, extra, gap):
    text = (
        f"- High threshold:{gap}{threshold} cents.\n- Cap at or above it:{gap}{low + extra} percent.\n"
        f"- Cap for any other basket:{gap}{low}%.\n"
    )
    book = read_rulebook("discount", Document("/docs/d.md", text))
    assert (book.cap(threshold - 1), book.cap(threshold)) == (low, low + extra)


def caps(threshold, cap):
    text = (
        f"- High threshold: {threshold} cents.\n- Cap at or above it: {cap} percent.\n- Cap for any other basket: 3%.\n"
    )
    return read_rulebook("discount", Document("/docs/d.md", text))


@given(st.integers(1000, 999_999), st.sampled_from(",. \u202f"))
def test_a_threshold_is_read_whole_whatever_parts_its_thousands(threshold, separator):
    assert caps(f"{threshold:,}".replace(",", separator), 9).caps == {0: 3, threshold: 9}


@pytest.mark.parametrize(
    ("threshold", "cap", "unread"), [(900, "7.5", "7.5"), (900, "7,5", "7,5"), ("1'200", 9, "1'2")]
)
def test_part_of_a_figure_is_never_taken_for_all_of_it(threshold, cap, unread):
    assert any(unread in doubt.passage for doubt in caps(threshold, cap).unread)


@pytest.mark.parametrize(
    ("body", "terms"),
    [
        (
            "- payment_id: p_1\n\nDo not start a challenge before 2031-05-06T07:00:00Z.",
            Hold("p_1", "2031-05-06T07:00:00Z"),
        ),
        ("kind_id: rakes\n\nExclude family_id fam_9 from the count.", CountScope("rakes", None, ("fam_9",))),
        ("kind_id: rakes\n\nExclude family_id fam_9 from the count, and anything blue.", None),
    ],
)
def test_an_addendum_is_understood_whole_or_not_at_all(body, terms):
    assert addendum(Document("/docs/a.md", f"# Note\n\nOperating day: 2031-05-05\n\n{body}")).terms == terms
