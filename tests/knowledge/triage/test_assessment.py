"""How history bears on an alert, against a real store."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from benchmarks.triage import RULES, TriageScore, score_reference
from dejahunt.knowledge.alerts import read_alert
from dejahunt.knowledge.cases import Verdict
from dejahunt.knowledge.common import TEAM_VIEWER, Viewer, Visibility
from dejahunt.knowledge.history import HistoryRecord, RecordStore
from dejahunt.knowledge.triage import assess_alert
from dejahunt.knowledge.triage.past_alerts import MAX_PAST_ALERTS

TITLE = "Process read LSASS memory"
AGENT = r"C:\Program Files\Inventory\agent.exe"
USERS = ["ann", "bob", "cho", "dev", "eva", "fay", "gus", "hal"]


class Queue:
    def __init__(self, database):
        self.records = RecordStore(database)
        self._numbers = count()

    def close(self, description, times=1, *, title=TITLE, verdict=Verdict.FALSE_POSITIVE, **fields):
        """In the texts, {n} is a running number and {user} a changing name."""
        rows = []
        for _ in range(times):
            number = next(self._numbers)
            slots = {"n": number + 100, "user": USERS[number % len(USERS)]}
            text = description.format(**slots)
            record = HistoryRecord(
                f"INC-{number}",
                "file",
                title.format(**slots),
                text,
                verdict,
                created=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number),
                indicators=read_alert(text).indicators,
                **fields,
            )
            rows.append(self.records.to_row(record))
        self.records.put_rows(rows)

    def triage(self, body, title=TITLE, viewer=TEAM_VIEWER, **options):
        return assess_alert(read_alert(f"{title}\n{body}"), self.records, viewer, **options)


@pytest.fixture
def queue(database):
    return Queue(database)


def named(history):
    return [difference.value for difference in history.differences]


def test_a_new_host_and_user_are_routine_and_another_folder_is_not(queue):
    queue.close(f"Host: FIN-WS-{{n}}\nUser: {{user}}\nProcess: {AGENT}", 8)
    assert queue.triage(f"*Device:* HR-LT-7\n*Account:* zoe\n*Image:* {AGENT}").assessment == "routine"
    history = queue.triage("Host: FIN-WS-101\nUser: bob\nProcess: C:\\Users\\Public\\agent.exe")
    assert (history.assessment, named(history)) == ("differs", [r"C:\Users\Public\agent.exe"])
    assert history.differences[0].usual == (AGENT,)


@pytest.mark.parametrize(("closures", "assessment"), [(0, "new"), (1, "mixed"), (2, "mixed"), (3, "routine")])
def test_one_or_two_closures_are_not_a_pattern(queue, closures, assessment):
    queue.close(f"Host: WS-{{n}}\nProcess: {AGENT}", closures)
    assert queue.triage(f"Host: WS-9\nProcess: {AGENT}").assessment == assessment


@pytest.mark.parametrize("description", ["", "Host: FIN-WS-1\nUser: ann", "ann was seen on FIN-WS-1."])
def test_a_shared_host_and_user_are_no_evidence(queue, description):
    queue.close(description, 10)
    assert queue.triage(description).assessment == "mixed"


@pytest.mark.parametrize(
    ("past", "routine", "attack"),
    [
        (
            r"Program: C:\Users\{user}\App\v1.{n}\a.exe",
            r"Program: C:\Users\zoe\App\v2.0\a.exe",
            r"Program: C:\Users\Public\App\v2.0\a.exe",
        ),
        ("Source: 198.51.100.{n}", "Source: 198.51.100.70", "Source: 198.51.101.101"),
        (
            "Command: sh -c /app/check.sh {n}",
            "Command: sh -c /app/check.sh 7",
            "Command: sh -c /app/check.sh 7; id",
        ),
        ("Via: JMP-SRV-{n}\nTool: a.exe", "Via: JMP-SRV-7\nTool: a.exe", "Via: HR-LT-7\nTool: a.exe"),
        (
            "Provider: Private Relay\nTool: a.exe",
            "Provider: Private Relay\nTool: a.exe",
            "Provider: Tor\nTool: a.exe",
        ),
        ("Parent: a.exe\nProcess: b.exe", "Process: b.exe\nParent: a.exe", "Parent: b.exe\nProcess: a.exe"),
        ("Client: Sync\nFiles: {n}", "Client: Sync\nFiles: 300", "Client: Sync\nFiles: 30,000"),
        ("Tool: a.exe\nSigner: Acme", "Tool: a.exe\nSigner: Acme\nOS: Linux", "Tool: a.exe"),
        ("Tool: a.exe", "Tool: a.exe\nTactic: Execution", "Tool: a.exe\nContacted: evil.example.net"),
        ("Tool: a.exe\nStatus: Blocked", "Tool: a.exe\nStatus: Blocked", "Tool: a.exe\nStatus: Allowed"),
        (
            "{user} ran a.exe and was not elevated.",
            "zoe ran a.exe and was not elevated.",
            "zoe ran a.exe and was elevated.",
        ),
        ("Tool: a.exe", "Tool: a.exe\nHost: WS-7\nAlert ID: 7", "Tool: a.exe\nFilter: everything"),
        ("Tool: a.exe", "Tool: a.exe\nUser: zoe", "Tool: a.exe\nUser: Administrator"),
        ("Tool: a.exe", "Tool: a.exe", "Tool: a.exe\nThe attempt succeeded."),
        ("Tool: a.exe\nUser: {user}", "Tool: a.exe\nUser: zoe", "Tool: a.exe\nUser: svc-backup"),
        ("Tool: a.exe\nRisk: low", "Tool: a.exe\nRisk: low", "Tool: a.exe\nRisk: high"),
        ("Command: cp /a/b /c/d", "Command: cp /a/b /c/d", "Command: cp /c/d /a/b"),
        ("WS-{n}, cp /a/b /c/d", "Host: WS-7\nCommand: cp /a/b /c/d", "Host: WS-7\nCommand: cp /c/d /a/b"),
        (r"Path: \\10.0.0.5\it\a.ps1", r"Path: \\10.0.0.5\it\a.ps1", r"Path: \\192.0.2.9\it\a.ps1"),
        (
            "URL: https://example.com/t/{n}",
            "URL: https://example.com/t/7",
            "URL: https://example.com/t/7?to=x",
        ),
        (
            "Tool: a.exe\nTo: {user}@example.com",
            "Tool: a.exe\nTo: zoe@example.com",
            "Tool: a.exe\nTo: zoe@example.com, ian@example.net",
        ),
        (
            "10.0.0.5 probed {n} ports on WS-{n}.",
            'src_ip="10.0.0.5" dest="WS-7" ports="170"',
            'src_ip="10.0.0.6" dest="WS-7" ports="170"',
        ),
        ("Query: x{n}.cdn.example.com", "Query: x9.cdn.example.com", "Query: x9.cdn.example.com.example.net"),
    ],
)
def test_what_may_vary_and_what_may_not(queue, past, routine, attack):
    queue.close(past, 8)
    assert queue.triage(routine).assessment == "routine"
    assert queue.triage(attack).assessment == "differs"


def test_each_cause_is_a_pattern_of_its_own(queue):
    queue.close("Process: meet.exe\nDestination: meet.example.com", 30, lesson="The meeting client.")
    queue.close("Process: print.exe\nDestination: print.example.net", 3, lesson="The printer monitor.")
    queue.close("Process: once.exe\nDestination: once.example.org", 2)
    history = queue.triage("Process: print.exe\nDestination: print.example.net")
    assert (history.assessment, history.closest.lesson) == ("routine", "The printer monitor.")
    assert queue.triage("Process: meet.exe\nDestination: print.example.net").assessment == "differs"
    assert queue.triage("Process: once.exe\nDestination: once.example.org").assessment == "differs"


@pytest.mark.parametrize(
    ("label", "usual", "other"), [("Port", [80, 443, 8080], 22), ("User", USERS[:3], "zoe")]
)
def test_a_short_list_of_values_is_not_free_variation(queue, label, usual, other):
    for value in usual:
        queue.close(f"Tool: a.exe\n{label}: {value}", 6)
    queue.close("Tool: b.exe\nPort: {n}\nUser: {user}{n}", 20)
    assert queue.triage(f"Tool: a.exe\n{label}: {usual[0]}").assessment == "routine"
    assert named(queue.triage(f"Tool: a.exe\n{label}: {other}")) == [str(other)]


def test_another_protocol_to_the_usual_server_is_a_difference(queue):
    queue.close("Target: sftp://10.0.5.10/dump{n}.cfg", 8)
    assert queue.triage("Target: sftp://10.0.5.10/dump99.cfg").assessment == "routine"
    assert queue.triage("Target: ftp://10.0.5.10/dump99.cfg").assessment == "differs"


def test_a_field_that_an_export_lacks_is_learnt_from_three_closures(queue):
    queue.close(f"Process: {AGENT}", 30)
    assert named(queue.triage(f"Process: {AGENT}\nIntegrity: High")) == ["High"]
    queue.close(f"Process: {AGENT}\nIntegrity: High", 3)
    assert queue.triage(f"Process: {AGENT}\nIntegrity: High").assessment == "routine"
    assert named(queue.triage(f"Process: {AGENT}\nIntegrity: Untrusted")) == ["Untrusted"]


def test_titles_have_slots_for_hosts_and_users(queue):
    queue.close("Reason: PasswordExpired", 8, title="Failed sign-ins for {user} on WS-{n}")
    history = queue.triage("Reason: PasswordExpired", title="Failed sign-ins for zoe on HR-LT-7")
    assert (history.assessment, len(history.past)) == ("routine", 8)
    assert queue.triage("Reason: PasswordExpired", title="Failed sign-ins then success").assessment == "new"


def test_an_old_true_positive_outranks_any_number_of_harmless_closures(queue):
    queue.close("Beacons to 203.0.113.9.", title="Loader found", verdict=Verdict.TRUE_POSITIVE)
    queue.close(f"Process: {AGENT}\nDestination: 203.0.113.9", 40)
    history = queue.triage(f"Process: {AGENT}\nDestination: 203.0.113.9")
    assert (history.assessment, history.closest.id) == ("malicious", "INC-0")


def test_a_true_positives_victims_and_tools_are_not_telling(queue):
    bystanders = "Host: FIN-WS-1\nUser: ann@example.com\nSource: 10.0.0.5\nProcess: powershell.exe"
    queue.close(
        f"{bystanders}\nURL: https://github.com/x/y", title="Loader found", verdict=Verdict.TRUE_POSITIVE
    )
    assert queue.triage(f"{bystanders}\nURL: https://github.com/a/b").assessment == "new"
    assert queue.triage(f"{bystanders}\nURL: https://github.com/x/y").assessment == "malicious"


def test_a_known_fact_clears_a_bystander_but_makes_nothing_routine(queue):
    proxy = read_alert("198.51.100.1").indicators
    queue.close("From 198.51.100.1 to evil.example.net.", title="Loader found", verdict=Verdict.TRUE_POSITIVE)
    assert queue.triage("Source: 198.51.100.1", known=proxy).assessment == "mixed"
    queue.close("Source: 198.51.100.1", 5)
    assert queue.triage("Source: 198.51.100.1").assessment == "mixed"
    assert queue.triage("Source: 198.51.100.1", known=proxy).assessment == "routine"


def test_a_true_positive_that_looks_like_the_harmless_ones_unsettles_them_however_old(queue):
    queue.close(f"Host: WS-{{n}}\nProcess: {AGENT}", verdict=Verdict.TRUE_POSITIVE)
    queue.close(f"Host: WS-{{n}}\nProcess: {AGENT}", MAX_PAST_ALERTS + 1)
    history = queue.triage(f"Host: WS-9\nProcess: {AGENT}")
    assert (history.assessment, history.closest.id, history.is_complete) == ("mixed", "INC-0", False)


def test_a_rare_cause_is_recognised_behind_many_newer_closures_of_another(queue):
    patcher = r"D:\Patching\monthly.exe"
    queue.close(f"Host: WS-{{n}}\nProcess: {patcher}", 5)
    queue.close(f"Host: WS-{{n}}\nProcess: {AGENT}", 150)
    history = queue.triage(f"Host: WS-9\nProcess: {patcher}")
    assert (history.assessment, history.same_cause, len(history.past)) == ("routine", 5, 155)


def test_padding_cannot_hide_a_difference(queue):
    queue.close("Command: a.exe -v", 5)
    assert queue.triage("Command: a.exe " + "-v " * 2_000 + "evil.exe").assessment != "routine"


def test_only_visible_records_count(queue):
    queue.close(f"Process: {AGENT}", 5, reach=Visibility.CHANNEL, channel="C1")
    assert queue.triage(f"Process: {AGENT}", viewer=Viewer("C1", external=False)).assessment == "routine"
    assert queue.triage(f"Process: {AGENT}", viewer=Viewer("C2", external=False)).assessment == "new"
    assert queue.triage(f"Process: {AGENT}", viewer=Viewer("C1", False, in_drill=True)).assessment == "new"


def test_no_text_crashes_it_and_no_added_program_is_routine(queue):
    chance = random.Random(15)
    pieces = [
        *"\\/:.-@,;|=\"'\n ",
        "C:\\",
        "::",
        "http://",
        "10.0.0.",
        "1",
        "²",
        "a",
        "Host: ",
        ".exe",
        "[.]",
        "é",
    ]

    def noise():
        return "".join(chance.choices(pieces, k=chance.randint(0, 30)))

    for _ in range(10):
        queue.close(f"Process: {AGENT}\n{noise()}")
    for _ in range(200):
        assert queue.triage(f"Process: {AGENT}\nParent: evil.exe\n{noise()}").assessment != "routine"


def test_no_attack_in_an_untidy_history_is_routine():
    score = TriageScore()
    score.add_generated(RULES, seed=0)
    assert score.hits["Attacks called routine"] == 0
    assert score.share("Routine alerts recognised") >= 0.85


def test_the_reference_history(reference_data):
    score = score_reference(reference_data)
    assert score.hits["Attacks called routine"] == 0
    assert score.share("Routine alerts recognised") >= 0.85
    assert score.share("Differences named") >= 0.8
