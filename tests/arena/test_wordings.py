import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent import arena
from bitgn_agent.arena.tasks import FAMILIES

CLEAN = '[checkout]\nnamed = ["Ring up {basket}, cheers"]\n'


def test_every_wording_can_be_posed():
    found = arena.wordings()
    assert len(set(found)) == len(found) > 350
    assert {wording.kind for wording in found} == {branch.kind for some in FAMILIES.values() for branch in some}
    for seed, wording in enumerate(found):
        assert not re.search(r"\{\w+\}", arena.pose(wording.family, seed, wording=wording).instruction)


@pytest.mark.parametrize("text", [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n\r\n"), CLEAN.replace("[c", "[C")])
def test_wordings_come_from_another_file_however_it_was_saved(tmp_path, text):
    (tmp_path / "mine.toml").write_bytes(text.encode())
    (wording,) = arena.wordings(tmp_path / "mine.toml")
    case = arena.pose(wording.family, 3, wording=wording, branch="own")
    assert case.instruction == f"Ring up {case.solution.effects[0].args[0]}, cheers"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[checkout]\nnmaed = ["x"]', "no kind of task called checkout.nmaed"),
        ('[checkout]\nnamed = "x"', "must be a list of texts"),
        ('named = ["x"]', "under a .family. heading"),
        ("", "holds no wordings"),
        ("[checkout", "line 1|end of document"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=rf"mine.toml.*({cause})"):
        arena.wordings(tmp_path / "mine.toml")


def test_an_unknown_placeholder_is_named_beside_the_known_ones():
    with pytest.raises(ValueError, match=r"has no \{cart\}, only basket"):
        arena.pose("checkout", 0, wording=arena.Wording("checkout.named", "Buy {cart}"))


@given(st.text(), st.text(st.characters(exclude_characters="{")))
def test_a_value_goes_in_as_it_is(value, rest):
    assert arena.Wording("a.b", "{slot}" + rest).fill({"slot": value}) == value + rest
