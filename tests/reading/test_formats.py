import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.format import Format
from bitgn_agent.reading import read_format


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ('Answer as "<HITS:%d>" (no quotes).', Format(template="<HITS:{value}>")),
        ("Answer as “found : %d”.", Format(template="found : {value}")),
        ("Template: `<N:%VALUE%>`", Format(template="<N:{value}>")),
        ("Use [total: NUMBER].", Format(template="[total: {value}]")),
        ("The total, as CHF %d.%02d", Format(template="CHF {value}")),
        ("The total, as EUR x.xx", Format(template="EUR {value}")),
        ("Format: %d", Format()),
        ("Is 'Power X Change' sold here? Yes/no.", Format()),
        ("Reply `ja` or `nein`.", Format(yes_no=("ja", "nein"))),
        ("Reply false or true.", Format(yes_no=("true", "false"))),
        ("Use dd.mm.yyyy", Format(date="%d.%m.%Y")),
        ("As D Month YYYY.", Format(date="%-d %B %Y")),
        ("As weekday, Mon DD, YY.", Format(date="%A, %b %d, %y")),
    ],
)
def test_a_format_is_read(words, expected):
    assert read_format(words) == expected


@given(st.from_regex(r"[<\[]?[a-z]{1,8} ?[:=] ?", fullmatch=True), st.sampled_from(["", ">", "]", " units"]))
def test_a_quoted_template_keeps_the_text_around_its_number(before, after):
    assert read_format(f'How many? Answer as "{before}%d{after}".').fill(7) == f"{before}7{after}"
