import json
import shutil
from dataclasses import replace

import pytest

from dejahunt.bot.settings import read_settings
from dejahunt.bot.wiring import open_knowledge
from dejahunt.knowledge.llm import ChatAssistant
from tests.fakes.openai import CHAT_MODEL, KEY, says, serving_openai
from tests.team import Team, local_settings


class AssistedTeam(Team):
    def __init__(self, knowledge, settings, folder, model):
        super().__init__(knowledge, settings, folder, channel=folder.name)
        self.settings, self.model = settings, model

    def converse(self, question, *turns, **where):
        """The model takes these turns, of which a string is an answer."""
        self.model.script[:] = [says(turn) if isinstance(turn, str) else turn for turn in turns]
        self.model.chats.clear()
        return self.ask(question, **where)

    def having(self, **changes):
        return AssistedTeam(replace(self.knowledge, **changes), self.settings, self.folder, self.model)

    def with_model(self, **changes):
        return self.having(
            assistant=ChatAssistant(self.knowledge.database, replace(self.settings.chat, **changes))
        )

    @property
    def sent(self):
        """All that the model was sent for the last question."""
        return json.dumps(self.model.chats, ensure_ascii=False)

    @property
    def briefing(self):
        return self.model.chats[0]["messages"][-1]["content"]

    @property
    def results(self):
        return [each["content"] for each in self.model.chats[-1]["messages"] if each["role"] == "tool"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.model.chats[0]["tools"]]


@pytest.fixture(scope="module")  # the TLP:RED playbooks that one module imports must not reach another
def assisted_installation(learnt_home, tmp_path_factory):
    home = shutil.copytree(learnt_home, tmp_path_factory.mktemp("assisted") / "home")
    with serving_openai() as model:
        chat = {"DEJAHUNT_CHAT_MODEL": CHAT_MODEL, "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY}
        settings = read_settings(local_settings(home, **chat))
        with open_knowledge(settings) as knowledge:
            yield knowledge, settings, model


@pytest.fixture
def team(assisted_installation, tmp_path):
    knowledge, settings, model = assisted_installation
    return AssistedTeam(knowledge, settings, tmp_path, model)
