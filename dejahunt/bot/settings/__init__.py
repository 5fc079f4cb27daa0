"""Settings, from the environment or `.env`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from dejahunt.bot.settings.env_file import read_env_file
from dejahunt.bot.settings.models import chat_model, embedding_model
from dejahunt.bot.settings.monitoring import Monitoring, monitoring
from dejahunt.bot.settings.sentinel import sentinel_config
from dejahunt.bot.settings.storage import StorageSettings, storage_settings
from dejahunt.bot.settings.teams import TeamsSettings, teams_settings
from dejahunt.bot.settings.values import Values
from dejahunt.knowledge.assistant.model import ChatModel
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.hunting.platforms import Platform
from dejahunt.knowledge.search.models import HostedModel, LocalModel
from dejahunt.knowledge.sentinel.config import Misconfigured, SentinelConfig

ATTACK_URL = "https://raw.githubusercontent.com/mitre-attack/attack-stix-data/master/enterprise-attack/enterprise-attack.json"
SIGMA_URL = "https://github.com/SigmaHQ/sigma/releases/latest/download/sigma_all_rules.zip"


@dataclass(frozen=True)
class SlackSettings:
    bot_token: str = field(repr=False)
    app_token: str = field(repr=False)
    signing_secret: str = field(repr=False)
    api_url: str


@dataclass(frozen=True)
class Settings:
    home: Path
    attack: str | Path | None  # a URL, a bundle, or the packaged copy
    sigma: str | Path | None
    offline: bool
    built_in_playbooks: bool
    model: LocalModel | HostedModel | None = field(repr=False)
    chat: ChatModel | None
    analysts: frozenset[str]
    trusted_channels: frozenset[str]
    link_hosts: frozenset[str]
    hunt_platform: Platform
    sentinel: SentinelConfig | Misconfigured | None
    slack: SlackSettings
    teams: TeamsSettings | None
    storage: StorageSettings
    host: str
    port: int
    monitoring: Monitoring


def load_settings() -> Settings:
    """The environment wins over `.env` in the current folder."""
    return read_settings(read_env_file(Path(".env")) | dict(os.environ))


def read_settings(environment: Mapping[str, str]) -> Settings:
    values = Values(environment)
    return Settings(
        home=values.path("DEJAHUNT_HOME") or user_data_path("dejahunt"),
        attack=values.origin("DEJAHUNT_ATTACK", default=ATTACK_URL, neither="packaged"),
        sigma=values.origin("DEJAHUNT_SIGMA", default=SIGMA_URL, neither="none"),
        offline=values.flag("DEJAHUNT_OFFLINE", default=False),
        built_in_playbooks=values.flag("DEJAHUNT_BUILTIN_PLAYBOOKS", default=True),
        model=embedding_model(values),
        chat=chat_model(values),
        analysts=values.ids("DEJAHUNT_ANALYSTS"),
        trusted_channels=values.ids("DEJAHUNT_TRUSTED_CHANNELS"),
        link_hosts=frozenset(map(str.lower, values.ids("DEJAHUNT_LINK_HOSTS"))),
        hunt_platform=_hunt_platform(values),
        sentinel=sentinel_config(values),
        slack=SlackSettings(
            values.text("SLACK_BOT_TOKEN"),
            values.text("SLACK_APP_TOKEN"),
            values.text("SLACK_SIGNING_SECRET"),
            (values.url("SLACK_API_URL") or "https://slack.com/api").rstrip("/") + "/",
        ),
        storage=storage_settings(values),
        teams=teams_settings(values),
        host=values.text("HOST") or "127.0.0.1",
        port=values.number("PORT", 3000, highest=65535),
        monitoring=monitoring(values),
    )


def _hunt_platform(values: Values) -> Platform:
    try:
        return Platform(values.text("DEJAHUNT_HUNT_PLATFORM").lower() or Platform.SENTINEL)
    except ValueError as error:
        fix = f"Set DEJAHUNT_HUNT_PLATFORM to one of {', '.join(Platform)}."
        raise UserError("bad_setting", fix) from error
