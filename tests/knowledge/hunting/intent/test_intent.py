import random
from datetime import UTC, datetime

import pytest

from dejahunt.knowledge.common import TEAM_VIEWER, UserError
from dejahunt.knowledge.hunting.intent import HuntIntent, parse_intent

NOW = datetime(2026, 3, 18, 9, 30, tzinfo=UTC)


@pytest.fixture
def read(team):
    vocabulary = team.knowledge.hunting.concepts.catalogue(TEAM_VIEWER).vocabulary
    return lambda text: parse_intent(text, vocabulary, NOW)


def summary(intent: HuntIntent) -> str:
    roles = {"": intent.sought, "+": intent.required, "@": intent.scope, "-": intent.excluded}
    said = [f"{mark}{value.type}:{value.text}" for mark, values in roles.items() for value in values]
    said += [platform.id for platform in intent.platforms]
    return " ".join([*said, *(f"?{word}" for word in intent.unused)])


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("RDP on FIN-WS-0142 by user jsmith", "concept:rdp @host:FIN-WS-0142 @user:jsmith"),
        ("rdp except from 10.0.0.5 on dc01", "concept:rdp @host:DC01 -address:10.0.0.5"),
        ("rdp from 10.0.0.5 or 10.0.0.6", "concept:rdp +address:10.0.0.5 +address:10.0.0.6"),
        (
            "smb excluding users svc_a, svc_b and 10.1.2.3/8",
            "concept:smb -user:svc_a -user:svc_b -network:10.0.0.0/8",
        ),
        ("wmi not host:SCCM01", "concept:wmi -host:SCCM01"),
        ("lateral movement other than rdp", "concept:lateral-movement -concept:rdp"),
        ('powershell.exe with "-enc"', "process:powershell.exe +text:-enc"),
        ("“last 3 days except rdp”", "text:last 3 days except rdp"),
        ("ports 4444, 8080 and tcp/53", "port:4444 port:8080 port:53"),
        ("203.0.113[.]47 port 443", "address:203.0.113.47 +port:443"),
        ("hxxps://bad[.]example/a,b update[.]zip", "URL:https://bad.example/a,b domain:update.zip"),
        ("certutil and C:\\Temp\\a.dll", "process:certutil.exe file:C:\\Temp\\a.dll"),
        ('CORP\\bob user:"Kim Lee" host fileserver', "@user:bob @user:kim lee @host:FILESERVER"),
        ("inbox rules for kim@corp.example", "concept:inbox-rules @user:kim@corp.example"),
        ("t1003.001, Ingress Tool Transfer", "technique:T1003.001 technique:T1105"),
        ("account discovery in Carbon Black", "concept:account-discovery cbc"),
        ("disable defender on defender", "concept:defence-tampering defender"),
        ("smb on sentinelone", "concept:smb s1"),
        ("wordpress", "?wordpress"),
        ("user logons", "?logons"),
        ("user says RDP on FIN-WS-0142", "concept:rdp @host:FIN-WS-0142 ?says"),
        ("port 99999", "?99999"),
    ],
)
def test_each_part_of_a_request_takes_its_role(read, text, understood):
    assert summary(read(text)) == understood


def test_an_exclusion_that_is_not_understood_is_reported(read):
    assert "could not exclude `printers`" in read("smb except printers").caveats[0].message


def test_two_stretches_of_time_are_refused(read):
    with pytest.raises(UserError, match="Keep one"):
        read("rdp yesterday in the last 3 days")


def test_nothing_typed_is_lost_in_any_order(read):
    chance = random.Random(7)
    for _ in range(300):
        n = chance.randrange(10, 250)
        parts = {
            f"198.51.100.{n}": f"198.51.100.{n}",
            f"site{n}[.]example": f"site{n}.example",
            f"tool{n}.exe": f"tool{n}.exe",
            f"port {n}": str(n),
            f"on WS-{n}": f"WS-{n}",
            f"by user u{n}x": f"u{n}x",
            f'"a | {n} \\ b"': f"a | {n} \\ b",
            f"except 10.{n}.0.0/16": f"10.{n}.0.0/16",
            "zorblat": "zorblat",
        }
        chosen = chance.sample(sorted(parts), chance.randrange(1, len(parts)))
        intent = read(chance.choice([" ", ", ", " and "]).join(chosen))
        values = [*intent.sought, *intent.required, *intent.scope, *intent.excluded]
        assert {*(value.text for value in values), *intent.unused} == {parts[part] for part in chosen}, chosen


def test_any_text_is_read_or_refused_in_words(team):
    chance = random.Random(11)
    pieces = """except not on by from to user user: host: port port: process file text: last since 3 days
        25:99 0 ² " ' ` , ; ( ) \\ / * %x%\\ HKLM\\ [.] :// http:// :: 10.0.0.1 /33 .exe rdp T1003 . =
        31 feb é @ a.com"""
    for _ in range(300):
        chosen = chance.choices(pieces.split(), k=chance.randrange(1, 8))
        reply = team.ask("hunt " + "".join(piece + chance.choice(["", " ", " "]) for piece in chosen))
        assert reply.ok or reply.error["message"]
        assert "failed_check" not in reply.codes, chosen


@pytest.mark.parametrize(
    "text",
    [
        "machines contacting bad.example",
        "host pinging 10.0.0.5",
        "endpoints ping 10.0.0.5",
        "users getting spammed with push notifications",
        "rdp used by lockbit",
        "lateral movement by Akira",
        "files dropped by emotet",
    ],
)
def test_ordinary_english_narrows_to_no_host_or_user(read, text):
    assert read(text).scope == ()


@pytest.mark.parametrize("text", ["rdp by jsmith", "rdp host fileserver"])
def test_a_name_that_is_guessed_from_a_plain_word_is_reported(read, text):
    assert f"I took `{text.split()[-1]}`" in read(text).caveats[0].message


@pytest.mark.parametrize(
    ("text", "excluded"),
    [
        ("except for the jump host JUMP-01", ["JUMP-01"]),
        ("except WS-01, JUMPBOX and WS-03", ["WS-01", "JUMPBOX", "WS-03"]),
        ("except WS-01 (jump box) and WS-02", ["WS-01", "WS-02"]),
        ("except WS-01 (scanner), WS-02 in the last 3 days", ["WS-01", "WS-02"]),
        ("except our backup server 10.0.0.5", ["10.0.0.5"]),
        ("excluding our scanner 10.0.0.5", ["10.0.0.5"]),
        ("excluding scanner (10.0.0.5)", ["10.0.0.5"]),
        ("except for scanner host SCAN-01", ["SCAN-01"]),
        ("except hosts JUMPBOX and WS-02", ["JUMPBOX", "WS-02"]),
        ("apart from host WS-01", ["WS-01"]),
        ("don’t include host WS-01", ["WS-01"]),
        ("on all hosts but WS-01", ["WS-01"]),
        ("host != WS-01", ["WS-01"]),
        ("that isn't run by jsmith", ["jsmith"]),
        ("no user system", ["system"]),
        ("outside 10.0.0.0/8", ["10.0.0.0/8"]),
        ("except user:svc_*", ["svc_*"]),
        ("except user:WS01\\administrator", ["ws01\\administrator"]),
    ],
)
def test_an_exclusion_reaches_its_value_and_the_rest_of_its_list(read, text, excluded):
    intent = read(f"evil.exe {text}")

    assert [value.text for value in intent.excluded] == excluded
    assert [value.text for value in (*intent.sought, *intent.required, *intent.scope)] == ["evil.exe"]


@pytest.mark.parametrize(
    "text",
    [
        "rdp except yesterday",
        "smb except printers on WS-01",
        "rdp except from 10.0.0.5 to 10.0.0.9",
        "cmd.exe except a.exe spawned by b.exe",
        "rdp from outside the US for kim@corp.example",
        "rdp not just on WS-01",
    ],
)
def test_an_exclusion_that_could_be_inverted_is_refused(read, text):
    with pytest.raises(UserError, match="I cannot"):
        read(text)


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("powershell.exe spawned by winword.exe", "process:powershell.exe +parent:winword.exe"),
        ("a.exe or b.exe spawning powershell", "process:powershell +parent:a.exe +parent:b.exe"),
        ("cmd.exe not spawned by a.exe or b.exe", "process:cmd.exe -parent:a.exe -parent:b.exe"),
        ("cmd.exe with parent w3wp.exe", "process:cmd.exe +parent:w3wp.exe"),
        ("processes spawned by w3wp.exe", "parent:w3wp.exe"),
        ("w3wp.exe spawning anything on WS-01", "parent:w3wp.exe @host:WS-01"),
        ("evil.exe launched yesterday", "process:evil.exe"),
        ('powershell with "downloadstring"', "process:powershell +text:downloadstring"),
        ("net user /add", "process:net +text:user +text:/add"),
        ("port 3389 from 10.0.0.5 to 10.0.0.9", "port:3389 +source:10.0.0.5 +destination:10.0.0.9"),
        ("hosts beaconing to 203.0.113.9", "concept:command-and-control address:203.0.113.9"),
        ("beaconing from 10.0.0.5", "concept:command-and-control +address:10.0.0.5"),
        ("evil.exe in C:\\Users\\Public", "process:evil.exe +folder:C:\\Users\\Public"),
        ("svchost.exe not in C:\\Windows\\System32", "process:svchost.exe -folder:C:\\Windows\\System32"),
        ("C:\\Program Files\\Evil Corp\\a.exe", "process:C:\\Program Files\\Evil Corp\\a.exe"),
        ("C:\\Temp by CORP\\bob", "file:C:\\Temp @user:bob"),
        ("rdp from outside to 10.0.0.5", "concept:rdp +address:10.0.0.5 ?outside"),
        ("evil.exe writing in C:\\Temp", "file:C:\\Temp +process:evil.exe"),
        ("files written by winword.exe in C:\\Temp", "file:C:\\Temp +process:winword.exe"),
        ("files created in C:\\Temp by powershell", "file:C:\\Temp +process:powershell"),
        ("files dropped by a.exe or b.exe to C:\\Temp", "file:C:\\Temp +process:a.exe +process:b.exe"),
        ("a.dll written by b.exe in C:\\Temp", "file:a.dll +process:b.exe +file:C:\\Temp"),
        ("a.exe dropped by b.exe", "file:a.exe +process:b.exe"),
        ("a.exe or b.exe dropped by c.exe", "file:a.exe file:b.exe +process:c.exe"),
        ("a.exe written and launched by b.exe", "process:a.exe +parent:b.exe ?written"),
        ("a.exe, files saved by b.exe", "process:a.exe process:b.exe ?saved"),
        ("a.exe in C:\\Temp dropped by b.exe", "process:a.exe process:b.exe +folder:C:\\Temp ?dropped"),
        ("web shell dropped by w3wp.exe", "concept:web-shell process:w3wp.exe ?dropped"),
        ("*.dll written by b.exe", "file:*.dll +process:b.exe"),
        ("files written in C:\\Temp except by b.exe", "file:C:\\Temp -process:b.exe ?written"),
        ("a.exe or anything writing in C:\\Temp", "process:a.exe file:C:\\Temp"),
        ("rdp host:WS-0*", "concept:rdp @host:WS-0*"),
    ],
)
def test_the_words_between_values_relate_them(read, text, understood):
    assert summary(read(text)) == understood


def test_a_writer_with_no_file_or_folder_is_sought_itself_and_the_reply_says_so(read):
    intent = read("files written by winword.exe")
    assert summary(intent) == "process:winword.exe"
    assert "add a folder or a name" in intent.caveats[0].message
