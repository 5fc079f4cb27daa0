from datetime import UTC, datetime, timedelta

import pytest


def incident(number, title, verdict, days_ago=1, **more):
    created = datetime.now(UTC) - timedelta(days=days_ago)
    return {"id": number, "title": title, "verdict": verdict, "created": created.isoformat(), **more}


@pytest.fixture
def busy(install):
    team = install()
    team.add_incidents(
        *(
            incident(n, f"LSASS read on FIN-WS-01{n}", "false positive", techniques="T1003.001")
            for n in range(3)
        ),
        incident(3, "LSASS read on HR-LT-7", "true positive", techniques="T1003.001"),
        incident(4, "Files encrypted", "true positive", techniques="T1486"),
        incident(5, "Old phishing wave", "benign", days_ago=90, techniques="T1566"),
    )
    return team


def test_verdicts_rules_and_techniques_are_counted_over_the_time_asked(busy):
    busy.add_playbook("dump.md", "# Dumping\n\nFor T1003.\n\n## Containment\n\n1. Isolate the host.\n")
    reply = busy.ask("stats")
    assert reply.data == {
        "total": 5,
        "verdicts": {"tp": 2, "fp": 3, "benign": 0, "dup": 0},
        "noisiest": [{"title": "LSASS read on …", "count": 4, "harmless": 3}],
        "techniques": [
            {"id": "T1003.001", "count": 4, "covered": True},
            {"id": "T1486", "count": 1, "covered": False},
        ],
    }
    assert "false positive 3 ██████████████" in reply.text
    assert "4 times, 75% harmless · 1 true positive" in reply.text
    assert "no playbook of yours · drill: `ransomware-drill`" in reply.text
    assert [busy.ask(f"stats last:{span}").data["total"] for span in ("2h", "100d", "all")] == [0, 6, 6]
    assert busy.ask("stats last:soon").refusal == "usage"
    assert busy.ask("stats look bad for the last 2 weeks").data["total"] == 5


def test_only_what_the_audience_may_see_is_counted(busy):
    busy.work("open Insider", "close tp It was real", channel="C2", audience="private")
    assert busy.ask("stats").data["total"] == 5
    assert busy.ask("stats", audience="external").data["total"] == 0
    own = busy.ask("stats", channel="C2", audience="private")
    assert own.data["total"] == 6
    assert "Time to close: 1 minute" in own.text


def test_a_quiet_month_falls_back_to_all_time_and_says_so(install):
    team = install()
    assert "no case or incident to count" in team.ask("stats").text
    team.add_incidents(incident(1, "Old phishing wave", "benign", days_ago=90))
    reply = team.ask("stats")
    assert reply.text.startswith("1 imported incident in all")
    assert "none in the last 30 days" in reply.text
