import random
from datetime import UTC, datetime, timedelta

import pytest

from dejahunt.knowledge.common import UserError
from dejahunt.knowledge.hunting.intent import extract_windows, parse_span
from dejahunt.knowledge.queries import AbsoluteWindow, RelativeWindow

NOW = datetime(2026, 3, 18, 9, 30, tzinfo=UTC)  # a Wednesday


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else NOW


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("in last 3 days", 72),
        ("over the past 24h", 24),
        ("last week", 168),
        ("in the last hour", 1),
        ("past two weeks", 336),
        ("last 90 minutes", 1.5),
        ("for 30d", 720),
        ("last:2d", 48),
        ("3 days ago", 72),
    ],
)
def test_a_span_counts_back_from_when_the_query_runs(text, hours):
    assert extract_windows(f"rdp {text}", NOW) == ([RelativeWindow(timedelta(hours=hours))], "rdp ;")


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("since Monday", "2026-03-16", ""),
        ("since last Wednesday", "2026-03-11", ""),
        ("yesterday", "2026-03-17", "2026-03-18"),
        ("today", "2026-03-18", ""),
        ("this month", "2026-03-01", ""),
        ("since 11pm", "2026-03-17T23:00", ""),
        ("since 20 December", "2025-12-20", ""),
        ("since 2026-03-01T10:00+02:00", "2026-03-01T08:00", ""),
        ("from 2026-03-01 to 2026-03-04", "2026-03-01", "2026-03-05"),
        ("between March 3rd and March 5th", "2026-03-03", "2026-03-06"),
        ("from Wednesday to Friday", "2026-03-11", "2026-03-14"),
        ("from yesterday 22:00 to 02:00", "2026-03-17T22:00", "2026-03-18T02:00"),
        ("last night", "2026-03-17T18:00", "2026-03-18T08:00"),
    ],
)
def test_dates_are_read_in_utc_and_a_range_includes_its_last_day(text, start, end):
    assert extract_windows(text, NOW) == ([AbsoluteWindow(at(start), at(end))], ";")


@pytest.mark.parametrize(
    "text",
    [
        "since 2026-02-30",
        "since 2027-01-01",
        "from 2026-03-04 to 2026-03-01",
        "last 0 days",
        "last 999999999 years",
    ],
)
def test_an_impossible_time_is_refused(text):
    with pytest.raises(UserError):
        extract_windows(text, NOW)


def test_a_name_that_holds_a_time_is_left_alone():
    text = "today.example.com report-2026-03-01.pdf WS-24h"
    assert extract_windows(text, NOW) == ([], text)


def test_the_option_takes_a_span_or_says_how_to_write_one():
    assert parse_span("36H") == RelativeWindow(timedelta(hours=36))
    assert parse_span("3") == RelativeWindow(timedelta(days=3))
    with pytest.raises(UserError, match="last:3d"):
        parse_span("soon")


def test_any_range_that_is_written_out_reads_back_as_itself():
    chance = random.Random(5)
    for _ in range(300):
        start, end = (
            NOW - timedelta(minutes=n) for n in sorted(chance.sample(range(10**6), 2), reverse=True)
        )
        form = chance.choice(
            ["%Y-%m-%dT%H:%MZ", "%Y-%m-%d %H:%M", "%d %b %Y at %I:%M %p", "%B %d, %Y %H:%M UTC"]
        )
        assert extract_windows(f"from {start:{form}} to {end:{form}}", NOW)[0] == [AbsoluteWindow(start, end)]
