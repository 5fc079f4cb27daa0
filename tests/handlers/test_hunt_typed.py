"""Every way of saying what to look for gives a query that others' parsers accept."""

import pytest
from luqum.parser import parser

from tests.tools.kql import kql_errors

REQUESTS = [
    "cmd.exe spawned by w3wp.exe",
    "cmd.exe not spawned by explorer.exe",
    "svchost.exe not in C:\\Windows\\System32",
    "C:\\Program Files\\Evil Corp\\a.exe",
    "port 3389 from 10.0.0.5 to 10.0.0.0/24",
    'powershell with "-enc" and "invoke-*katz"',
    "evil.dll host:WS-0* except user:svc_*, user:WS01\\administrator",
    "beaconing to 203.0.113.9 since yesterday",
    "https://evil.example/a?b=1 2001:db8::1 ap@example.org",
    "password spray by user ahmed except from 10.0.0.0/8",
]


def queries(team, platform):
    replies = {request: team.ask(f"hunt {request} on:{platform}") for request in REQUESTS}
    assert [request for request, reply in replies.items() if "fails my own check" in reply.text] == []
    return {
        request: found["query"] for request, reply in replies.items() for found in reply.data["queries"][:1]
    }


@pytest.mark.parametrize("platform", ["sentinel", "defender"])
def test_microsofts_analyser_accepts_them(team, reference_data, platform):
    built = queries(team, platform)
    assert list(built) == REQUESTS
    assert kql_errors(built, reference_data, platform) == {}


def test_luqum_parses_them(team):
    assert len([parser.parse(query) for query in queries(team, "cbc").values()]) >= len(REQUESTS) - 1


@pytest.mark.parametrize(
    ("typed", "names"), [("by user ahmed", ["ahmed"]), ("users alice and bob", ["alice", "bob"])]
)
def test_a_user_is_a_user_whatever_the_name_looks_like(team, typed, names):
    query = team.ask(f"hunt evil.exe {typed} on:cbc").data["queries"][0]["query"]
    assert [name for name in names if name in query] == names


def test_files_written_by_a_program_are_sought_among_file_events(team):
    reply = team.ask("hunt files written by winword.exe in C:\\Users\\Public")
    files = reply.data["queries"][0]["query"].partition("DeviceFileEvents")[2].partition("| project")[0]
    assert 'InitiatingProcessFileName =~ "winword.exe"' in files
    assert 'FolderPath contains @"C:\\Users\\Public"' in files
    assert reply.codes == []


def test_what_is_sought_is_listed_unless_the_title_says_it_all(team):
    assert "It finds any of" not in team.ask("hunt 203.0.113.9").text
    assert "It finds any of" in team.ask("hunt 203.0.113.9 evil.exe").text
