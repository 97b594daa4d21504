import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.protocol.faults import asked_wait
from bitgn_agent.protocol.latency import Latency


@pytest.mark.parametrize(
    ("header", "message", "seconds"),
    [
        ("12", "retry in 5 seconds", 12),
        ("", "15 runs per 30 minutes; Retry after 412 seconds", 412),
        ("", "try again in 12m30s", 750),
        ("", "please wait 250ms", 0.25),
        ("", "limit reached, 90s left", 90),
        ("soon", "wait 2 minutes", 120),
        ("", "15 runs per 30 minutes", None),
        ("", "try again", None),
        ("-1", "wait for 3 hosts", None),
    ],
)
def test_the_asked_wait_is_read_from_the_header_or_the_words(header, message, seconds):
    assert asked_wait(header, message) == seconds


def test_retry_after_may_be_a_date():
    assert asked_wait(formatdate(time.time() + 600, usegmt=True), "") == pytest.approx(600, abs=30)


@given(
    st.text(), st.lists(st.sampled_from(["wait", " ", "1", ".", "٣", "m", "s", "ms", "hour", "e9", "-"])).map("".join)
)
def test_no_text_gives_an_error_or_a_negative_wait(header, message):
    assert (asked_wait(header, message) or 0) >= 0


def test_the_hedge_delay_follows_the_latency_and_ignores_rare_stalls():
    latency = Latency()
    for call in range(128):
        latency.observe(3 if call % 50 == 0 else 0.04)
    assert latency.overdue == pytest.approx(0.12)
    for _ in range(24):
        latency.observe(1)
    assert latency.overdue == 1.5
