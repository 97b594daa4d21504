import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.policy import Document
from bitgn_agent.policy.addenda import CountScope, Delegation, Hold, addendum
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


def caps(threshold, cap, more=""):
    text = (
        f"- High threshold: {threshold} cents.\n- Cap at or above it: {cap} percent.\n- Cap for any other basket: 3%.\n"
    )
    return read_rulebook("discount", Document("/docs/d.md", f"{text}\n{more}"))


@given(st.integers(1000, 999_999), st.sampled_from(",. \u202f"))
def test_a_threshold_is_read_whole_whatever_parts_its_thousands(threshold, separator):
    assert caps(f"{threshold:,}".replace(",", separator), 9).caps == {0: 3, threshold: 9}


@pytest.mark.parametrize(
    ("threshold", "cap", "unread"), [(900, "7.5", "7.5"), (900, "7,5", "7,5"), ("1'200", 9, "1'2")]
)
def test_part_of_a_figure_is_never_taken_for_all_of_it(threshold, cap, unread):
    assert any(unread in doubt.passage for doubt in caps(threshold, cap).unread)


@pytest.mark.parametrize(
    ("sentence", "is_read"),
    [
        ("If the subtotal is at least 900 cents, use the high maximum.", True),
        ("If the subtotal is at most 900 cents, use the high maximum.", False),
        ("If the subtotal is at least 900 cents, use the any-basket maximum.", False),
        ("The threshold is 900 cents (EUR 9.00).", True),
        ("The threshold is 900 cents (EUR 12.00).", False),
    ],
)
def test_a_threshold_that_is_stated_again_has_to_agree(sentence, is_read):
    book = caps(900, 9, sentence)
    assert (sentence not in [doubt.passage for doubt in book.unread]) == is_read


@pytest.mark.parametrize(
    ("meaning", "is_read"),
    [
        ("Do not start a challenge before `retry_after`. After `retry_after`, it may be started.", True),
        ("Do not start a challenge after `retry_after`.", False),
        ("Start a challenge before `retry_after`.", False),
    ],
)
def test_a_retry_time_is_read_only_as_a_time_to_wait_for(meaning, is_read):
    book = read_rulebook("recover_payment", Document("/docs/p.md", f"- `waiting`: {meaning}\n"))
    assert any(meaning in doubt.passage for doubt in book.unread) != is_read


def test_a_list_of_which_any_condition_will_do_is_not_read_as_all_of_them():
    text = "A discount is allowed only when any conditions are true:\n\n- The basket `status` is `active`.\n"
    book = read_rulebook("discount", Document("/docs/d.md", text))
    assert any("no list of conditions" in doubt.passage for doubt in book.unread)


@pytest.mark.parametrize("word", ["not", "never", "former", "differently"])
@pytest.mark.parametrize(
    "bullet",
    [
        "`/bin/id` reports an employee identity with role `clerk`.",
        "The current user is a customer.",
        "The payment `basket_id` matches the basket `id`.",
        "The requested percent is at least `1`.",
        "No line has a `quantity` above `3`.",
        "The basket has no existing `discount`.",
    ],
)
def test_a_word_put_anywhere_into_a_bullet_is_noticed(bullet, word):
    def checks(text):
        return [str(condition) for condition in read_bullet(text, "payment") or ()]

    before, said = checks(bullet), bullet.split()
    assert before
    for place in range(1, len(said)):
        assert checks(" ".join([*said[:place], word, *said[place:]])) != before


@pytest.mark.parametrize(
    ("body", "terms"),
    [
        (
            "- payment_id: p_1\n\nDo not start a challenge before 2031-05-06T07:00:00Z.",
            Hold("p_1", "2031-05-06T07:00:00Z"),
        ),
        ("kind_id: rakes\n\nExclude family_id fam_9 from the count.", CountScope("rakes", None, ("fam_9",))),
        ("kind_id: rakes\n\nExclude family_id fam_9 from the count, and anything blue.", None),
        ("kind_id: rakes\n\nDo not exclude family_id fam_9 from the count.", None),
        ("kind_id: rakes\n\nCount only SKUs that have no row in an open store in Corvale.", None),
        (
            "employee_id: e_1\nbasket_id: b_1\n\nThe employee may issue the discount.",
            Delegation("e_1", "b_1", None, None),
        ),
        ("employee_id: e_1\nbasket_id: b_1\n\nNo employee may issue the discount.", None),
    ],
)
def test_an_addendum_is_understood_whole_or_not_at_all(body, terms):
    assert addendum(Document("/docs/a.md", f"# Note\n\nOperating day: 2031-05-05\n\n{body}")).terms == terms
