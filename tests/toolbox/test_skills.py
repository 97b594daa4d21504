import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.models.settings import ModelSettings, SetupError
from bitgn_agent.toolbox.skills import Skill, load_skills, parse_skill, system_prompt

TEXT = "---\nname: gifts\ndescription: Selling gift cards.\n---\nRead the policy.\n"


@pytest.mark.parametrize(
    ("name", "raw"),
    [
        ("gifts.md", TEXT.encode()),
        ("Gifts.MD", TEXT.replace("\n", " \r\n").encode("utf-8-sig")),
        ("gifts/SKILL.md", TEXT.encode("utf-16")),
        ("gifts.md", ("\n" + TEXT.replace("description: Selling", "Description: >\n  Selling\n ")).encode()),
    ],
)
def test_a_skill_reads_the_same_however_it_was_saved(tmp_path, name, raw):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(raw)
    assert load_skills(tmp_path)["gifts"] == Skill("gifts", "Selling gift cards.", "Read the policy.")


@pytest.mark.parametrize(("raw", "words"), [(b"caf\xe9", "UTF-8"), (b"x" * 70_000, "over"), (b" \n", "empty")])
def test_a_bad_skill_is_named(tmp_path, raw, words):
    (tmp_path / "bad.md").write_bytes(raw)
    with pytest.raises(SetupError, match=rf"bad\.md.*{words}"):
        load_skills(tmp_path)


def test_the_prompt_lists_the_users_skills_and_ends_with_the_hint(tmp_path):
    (tmp_path / "fraud.md").write_text("# Our own rule\nLook at cards.")
    prompt = system_prompt(ModelSettings(skills=tmp_path, hint="Be brief.", workflows=False))
    assert "- fraud: Our own rule\n" in prompt
    assert prompt.endswith("Be brief.")
    assert "job_" not in prompt


@given(st.lists(st.sampled_from(["---", "description: a", "  b", "", "# c"]) | st.text()))
def test_any_text_gives_a_one_line_description(lines):
    description = parse_skill("any", "\n".join(lines)).description
    assert len(description) <= 300
    assert "\n" not in description
