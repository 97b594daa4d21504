import os

import pytest

from bitgn_agent.cli.model_settings import load_model_settings
from bitgn_agent.models.settings import OPENAI_URL, OPENROUTER_URL, SetupError

PROXY = "http://127.0.0.1:9/v1"


@pytest.fixture
def load(monkeypatch, tmp_path):
    def load(dotenv="", flags=None, **variables):
        monkeypatch.setattr(os, "environ", variables)
        (tmp_path / ".env").write_text(dotenv, newline="")
        return load_model_settings(tmp_path / ".env", **flags or {})

    return load


def test_a_flag_beats_the_environment_which_beats_the_file(load):
    dotenv = '\ufeffexport MODEL_ID="file"\r\n\r\nMAX_STEPS = 7\r\nHINT=file\r\n'
    settings = load(dotenv, {"max_steps": 3, "model": None}, AGENT_MODEL="environment", MAX_STEPS="5", HINT="")
    assert (settings.max_steps, settings.model, settings.hint) == (3, "environment", "file")


@pytest.mark.parametrize(
    ("variables", "wanted"),
    [
        ({}, (OPENAI_URL, "", "gpt-5.4-nano")),
        ({"OPENAI_API_KEY": "a", "CLIPROXY_BASE_URL": PROXY}, (OPENAI_URL, "a", "gpt-5.4-nano")),
        ({"OPENAI_API_KEY": "a", "CLIPROXY_BASE_URL": PROXY, "CLIPROXY_API_KEY": "c"}, (PROXY, "c", "gpt-5.4-nano")),
        ({"OPENROUTER_API_KEY": "r"}, (OPENROUTER_URL, "r", "openai/gpt-5.4-nano")),
        ({"OPENROUTER_API_KEY": "r", "OPENAI_API_KEY": "a", "MODEL_ID": "v/m"}, (OPENROUTER_URL, "r", "v/m")),
        ({"OPENAI_API_KEY": "a", "OPENAI_BASE_URL": PROXY + "/", "MODEL_ID": "m"}, (PROXY, "a", "m")),
    ],
)
def test_a_key_goes_to_its_own_address_with_a_helper_that_exists_there(load, variables, wanted):
    settings = load(**variables)
    assert (settings.base_url, settings.api_key, settings.helper_model) == wanted


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"MAX_STEPS": "many"}, "MAX_STEPS"),
        ({"MAX_COST_USD": "nan"}, "MAX_COST_USD"),
        ({"MODEL_EXTRA_BODY": "{provider"}, "MODEL_EXTRA_BODY"),
        ({"AGENT_REASONING_EFFORT": "huge"}, "AGENT_REASONING_EFFORT"),
        ({"CLIPROXY_API_KEY": "c"}, "CLIPROXY_BASE_URL"),
        ({"OPENAI_API_KEY": "a", "OPENAI_BASE_URL": "localhost:80"}, "OPENAI_BASE_URL"),
        ({"OPENAI_API_KEY": "sk-“a”"}, "OPENAI_API_KEY"),
        ({"PRO_MODEL_ID": "m", "PRO_FAMILIES": "refund, frod"}, "'frod'"),
        ({"PRO_FAMILIES": "refund"}, "PRO_MODEL_ID"),
        ({"AGENT_SKILLS": "/no/such/folder"}, "skills folder"),
    ],
)
def test_a_bad_setting_is_named(load, variables, named):
    with pytest.raises(SetupError, match=named):
        load(**variables)


def test_the_key_is_not_in_the_settings_text(load):
    assert "sk-secret" not in repr(load(OPENAI_API_KEY="sk-secret"))
