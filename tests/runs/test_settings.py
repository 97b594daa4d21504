import os
import re
from pathlib import Path

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from pydantic import SecretStr, TypeAdapter

from bitgn_agent.cli import app
from bitgn_agent.cli.errors import plain
from bitgn_agent.cli.model_settings import load_model_settings
from bitgn_agent.cli.settings import RunSettings, env_file, load_run_settings, variables
from bitgn_agent.runs.plan import Plan, UsageError, pick_tasks
from bitgn_agent.runs.store import file_name

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/running.md").read_text()
DOTENV = Path(".env")


def test_a_flag_beats_the_environment_which_beats_the_file_under_any_name(monkeypatch):
    assert load_run_settings(DOTENV).workers == 8
    DOTENV.write_text("MAX_PARALLEL_TASKS=2\n")
    monkeypatch.setenv("TRIAL_BATCH_SIZE", "")
    assert load_run_settings(DOTENV).workers == 2
    monkeypatch.setenv("WORKERS", "3")
    assert load_run_settings(DOTENV, workers=None).workers == 3
    monkeypatch.setenv("WORKERS", "many")
    assert load_run_settings(DOTENV, workers=4).workers == 4


@pytest.mark.parametrize(
    "content",
    [
        b"BITGN_API_KEY=k1\nWORKERS=3",
        b"\xef\xbb\xbfBITGN_API_KEY=k1\r\n\r\nWORKERS=3\r\n",
        b"export BITGN_API_KEY = ' k1 '\n# a note\nworkers=\"3\"  # three\nOTHER=1\nRUN_NAME=\n",
        "BITGN_API_KEY=k1\r\nWORKERS=3\r\n".encode("utf-16"),
        b"# caf\xe9\nBITGN_API_KEY=k1\nWORKERS=3\n",
    ],
)
def test_a_dotenv_reads_the_same_however_it_was_saved(content):
    DOTENV.write_bytes(content)
    settings = load_run_settings(DOTENV)
    assert (settings.key, settings.workers, settings.name) == (SecretStr("k1"), 3, "bitgn-agent")


def test_the_dotenv_can_be_moved(monkeypatch):
    monkeypatch.setenv("ECOM_ENV_FILE", "other.env")
    with pytest.raises(UsageError, match=r"other\.env"):
        env_file()
    Path("other.env").write_text("RUN_NAME=night\xa0shift 🌙", encoding="utf-8")
    assert load_run_settings(env_file()).name == "night\xa0shift 🌙"


@pytest.mark.parametrize(
    ("name", "value"),
    [("WORKERS", "0"), ("TASK_TIMEOUT_SEC", "nan"), ("BITGN_HOST", "api.example"), ("BITGN_API_KEY", "sk-‘pasted’")],
)
def test_a_bad_value_is_refused_by_name_and_never_shown(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=name) as raised:
        load_run_settings(None)
    assert "pasted" not in str(raised.value)


def test_the_manual_lists_every_variable_with_its_default():
    rows = re.findall(r"^\| (`[A-Z_`, ]+`) \|(?: `(.*?)`)? \|", MANUAL, re.MULTILINE)
    documented = {tuple(re.findall(r"\w+", names)): default for names, default in rows}
    assert set(documented) == {tuple(variables(setting)) for setting in RunSettings.model_fields}
    for setting, field in RunSettings.model_fields.items():
        text = documented[tuple(variables(setting))]
        assert TypeAdapter(field.annotation).validate_python(text) == field.default if text else not field.default


def test_the_manual_lists_every_flag():
    commands = typer.main.get_command(app).commands
    options = [option for name in ("run-benchmark", "run-task") for option in commands[name].params]
    documented = re.findall(r"--[a-z-]+", " ".join(re.findall(r"^\| (`--[^|]+)", MANUAL, re.MULTILINE)))
    assert set(documented) == {name for option in options for name in (*option.opts, *option.secondary_opts)}


def test_the_example_file_shows_the_real_defaults():
    del os.environ["BITGN_HOST"]
    DOTENV.write_text(re.sub(r"^# ([A-Z_]+=)", r"\1", (ROOT / ".env.example").read_text(), flags=re.MULTILINE))
    assert load_run_settings(DOTENV).model_dump() == load_run_settings(None).model_dump()
    assert load_model_settings(DOTENV) == load_model_settings(None)


@pytest.mark.parametrize("wanted", ["t1", "t01", "T001", "1"])
@pytest.mark.parametrize("task_ids", [("t10", "t01"), ("t100", "t001")])
def test_a_task_id_is_found_however_it_is_padded(wanted, task_ids):
    assert pick_tasks(Plan("b", "p", task_ids=(wanted, wanted)), task_ids) == [1]


@given(st.text(), st.text())
def test_outside_text_makes_one_harmless_file_name_of_its_own(one, other):
    assert re.fullmatch(r"[\w-][\w.-]{0,99}", file_name(one), re.ASCII)
    assert (file_name(one) == file_name(other)) == (one == other)


@given(st.text())
def test_outside_text_cannot_command_a_terminal(text):
    assert plain(f"\x1b[2J{text}\u202e\x9b").isprintable()
