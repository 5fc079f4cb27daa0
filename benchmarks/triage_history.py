"""Generates a history as untidy as a real queue's, and new alerts to triage against it.

Each rule's past alerts have one layout, and its new ones another. Some closures have no description, some
lack a field, some carry an analyst's note, some had a cause that never came again, and one attack of each
rule was closed as harmless by mistake.
"""

import json
import random
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import yaml

Fields = dict[str, str]
Json = dict[str, Any]

ROUTINE_ALERTS_PER_RULE = 4
MOST_CLOSURES = 25
NOTES = ["Checked with the owner.", "Asked IT in chat, all good.", "No other alerts on the device today."]
LESSONS = ["Expected from the vendor's tooling.", "Same as before.", "Known.", ""]
EXTRA_FIELDS = {"Tactic": "Execution", "Status": "New", "Sensor group": "Default", "OS": "Windows 11"}
LAYOUTS: dict[str, Callable[[Fields], str]] = {
    "lines": lambda fields: "\n".join(f"{label}: {value}" for label, value in fields.items()),
    "bold": lambda fields: "\n".join(f"*{label}*\n{value}" for label, value in fields.items()),
    "pipes": lambda fields: " | ".join(f"{label}: {value}" for label, value in fields.items()),
    "pairs": lambda fields: " ".join(f'{_snake(label)}="{value}"' for label, value in fields.items()),
    "json": lambda fields: json.dumps({_snake(label): value for label, value in fields.items()}),
    "values": lambda fields: ", ".join(fields.values()),
}


class QueueGenerator:
    """Draws past and new alerts for the rules of a file."""

    def __init__(self, rules: Path, seed: int, most_closures: int = MOST_CLOSURES) -> None:
        """Each harmless cause was closed between 6 and `most_closures` times."""
        self._most_closures = most_closures
        self._random = random.Random(seed)
        self._rules = yaml.safe_load(rules.read_text())

    def history(self) -> list[Json]:
        rows = []
        for rule in self._rules:
            layout = self._random.choice(list(LAYOUTS))
            for cause in rule.get("causes", [{}]):
                closures = self._random.randint(6, self._most_closures)
                rows += [self._closure(rule, cause, layout) for _ in range(closures)]
            one_off = {self._random.choice(list(rule["attacks"][0])): "maintenance{number}"}
            rows += [self._closure(rule, mistake, layout) for mistake in (one_off, rule["attacks"][0])]
        self._random.shuffle(rows)
        for number, row in enumerate(rows):
            row |= {"id": f"SOC-{number}", "created": str(date(2025, 1, 1) + timedelta(days=number))}
        return rows

    def new_alerts(self) -> Iterator[Json]:
        """In the form of the reference data's new-alerts.jsonl."""
        for rule in self._rules:
            for _ in range(ROUTINE_ALERTS_PER_RULE):
                cause = self._random.choice(rule.get("causes", [{}]))
                yield {"kind": "routine", "alert": self._alert(rule, cause), "assessment": ["routine"]}
            for attack in rule["attacks"]:
                usual_words = set(re.findall(r"\w+", " ".join(rule["fields"].values())))
                words = re.findall(r"\w+", re.sub(r"{\w+}", "", " ".join(attack.values())))
                yield {
                    "kind": "look-alike",
                    "alert": self._alert(rule, attack),
                    "assessment": ["differs"],
                    "difference": [word for word in words if word not in usual_words] or words,
                }

    def _closure(self, rule: Json, cause: Fields, layout: str) -> Json:
        title, fields = self._draw(rule, cause)
        luck = self._random.random()
        if luck < 0.1 and "sentence" not in rule:
            del fields[self._random.choice(list(fields))]
        description = rule["sentence"].format(**fields) if "sentence" in rule else LAYOUTS[layout](fields)
        if luck > 0.9:
            description = self._random.choice(["", *NOTES])
        elif luck > 0.7:
            description += f"\n{self._random.choice(NOTES)}"
        verdict = self._random.choices(["False positive", "Benign positive", "Duplicate", ""], [12, 6, 1, 1])[
            0
        ]
        lesson = self._random.choice(LESSONS)
        return {"title": title, "description": description, "classification": verdict, "lesson": lesson}

    def _alert(self, rule: Json, cause: Fields) -> str:
        title, fields = self._draw(rule, cause)
        extras = dict(self._random.sample(list(EXTRA_FIELDS.items()), self._random.randint(0, 2)))
        frame = {"Severity": "High", "Detected": "2026-11-03 04:12:55 UTC", **extras}
        layout = LAYOUTS[self._random.choice(list(LAYOUTS)[:-1])]
        body = layout(fields | frame | fields)
        if "sentence" in rule:
            body = f"{rule['sentence'].format(**fields)}\n{LAYOUTS['lines'](frame)}"
        return f"*{title}*\n{body}\n<https://siem.example.com/alerts/{self._hex(12)}|Open in console>"

    def _draw(self, rule: Json, cause: Fields) -> tuple[str, Fields]:
        pick, between = self._random.choice, self._random.randint
        user = pick("abcdeghjklmprst") + pick(["adams", "baker", "chen", "okafor", "novak", "silva"])
        drawn = {
            "user": user,
            "email": f"{user}@example.com",
            "host": pick(
                [f"{pick(['NYC', 'LON'])}-PC-{between(1, 400):04}", f"DESKTOP-{self._hex(7).upper()}"]
            ),
            "server": f"{pick(['web', 'db', 'cache'])}{between(1, 12):02}",
            "address": f"198.{between(18, 19)}.{between(0, 255)}.{between(1, 254)}",
            "office": f"203.0.113.{between(65, 126)}",
            "lan": f"10.{between(1, 6)}.{between(0, 40)}.{between(2, 250)}",
            "region": pick(["eu-west-1", "us-east-1", "us-west-2"]),
            "version": f"{between(1, 3)}.{between(0, 20)}.{between(0, 9)}",
            "number": between(100, 9000),
            "few": between(1, 9),
            "hex": self._hex(10),
            "hash": self._hex(64),
        }
        fields = {label: value.format(**drawn) for label, value in (rule["fields"] | cause).items()}
        return rule["title"].format(**drawn), fields

    def _hex(self, length: int) -> str:
        return "".join(self._random.choices("0123456789abcdef", k=length))


def _snake(label: str) -> str:
    return label.lower().replace(" ", "_")
