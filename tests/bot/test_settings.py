import pytest

from dejahunt.bot.settings import read_settings
from dejahunt.bot.settings.env_file import read_env_file
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.search.models import HostedModel, LocalModel


def test_a_key_that_happens_to_be_set_turns_nothing_on():
    settings = read_settings({"OPENAI_API_KEY": "sk-unrelated", "SLACK_BOT_TOKEN": "xoxb-secret"})
    assert settings.model == LocalModel()
    assert "xoxb-secret" not in repr(settings)


def test_the_hosted_model_is_at_openai_or_at_azure_each_with_its_own_key():
    openai = {"DEJAHUNT_EMBEDDINGS": "openai", "OPENAI_API_KEY": "a"}
    azure = {"AZURE_OPENAI_ENDPOINT": "https://soc.example/", "AZURE_OPENAI_API_KEY": "b"}
    assert read_settings(openai).model == HostedModel("text-embedding-3-large", 1024, "a", None)
    expected = HostedModel("text-embedding-3-large", 1024, "b", "https://soc.example/openai/v1/")
    assert read_settings(openai | azure).model == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "http"),
        ("PORT", "70000"),
        pytest.param("PORT", "9" * 5000, id="PORT-endless"),
        ("DEJAHUNT_HOME", "~.dejahunt"),
        ("DEJAHUNT_OFFLINE", "maybe"),
        ("DEJAHUNT_EMBEDDINGS", "bert"),
        ("DEJAHUNT_EMBEDDINGS", "openai"),
        ("SLACK_API_URL", "http://slack.example/api"),
        ("DEJAHUNT_ATTACK", "ftp://mirror.example/attack.json"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(UserError, match=name):
        read_settings({name: value})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_env_file_is_read_as_windows_and_word_processors_save_it(tmp_path, encoding):
    text = "# Café\r\nexport A = 1 # one\r\nB=“xoxb-2”\r\nC='C:\\new'\r\nD=${A}\r\nE\r\n"
    (file := tmp_path / ".env").write_bytes(text.encode(encoding))
    assert read_env_file(file) == {"A": "1", "B": "xoxb-2", "C": "C:\\new", "D": "${A}", "E": ""}


@pytest.mark.parametrize("line", ["set B=secret", '$env:B = "secret"', "B: secret", 'B="secret'])
def test_a_line_that_is_ignored_is_named_but_not_quoted(tmp_path, caplog, line):
    (file := tmp_path / ".env").write_text(f"A=1\n\n{line}\nC=3\n")
    assert read_env_file(file) == {"A": "1", "C": "3"}
    assert "line 3 is ignored. Write NAME=value" in caplog.text
    assert "secret" not in caplog.text


def test_an_env_file_with_notepads_ending_is_pointed_out(tmp_path, caplog):
    (tmp_path / ".env.txt").write_text("A=1")
    assert read_env_file(tmp_path / ".env") == {}
    assert "Rename it to .env" in caplog.text


def test_a_windows_path_in_double_quotes_is_not_misread(tmp_path):
    (file := tmp_path / ".env").write_text('DEJAHUNT_HOME="C:\\team\\bot"')
    with pytest.raises(UserError, match=r"DEJAHUNT_HOME .* use single quotes"):
        read_settings(read_env_file(file))
