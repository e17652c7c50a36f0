import time
from datetime import date, timedelta

import pytest

from git_mem import dates
from git_mem.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14T15:30:00Z",
        "2026-03-14t15:30:00.250z",
        "2026-03-14 15:30",
        "2026-03-14 16:30:00 +0100",
        "2026-03-14T08:30:00-07:00",
        "2026-03-14 15:30:00 UTC",
        "Sat, 14 Mar 2026 15:30:00 GMT",
        "Sat Mar 14 16:30:00 2026 +0100",
        "March 14, 2026 3:30 PM",
        "March 14th, 2026 3:30pm",
        "Sat, 14 Mar 2026 10:30:00 EST",
        "Sat Mar 14 15:30:00 UTC 2026",
        "Sat Mar 14 2026 16:30:00 GMT+0100 (Central European Standard Time)",
        "14 Mar 2026 18:30 UTC+3",
        "14-Mar-2026 15:30",
        "2026年3月14日 15:30",
        "2026/03/14 15:30",
        "14.03.2026 15:30",
        "3/14/2026 15:30",
        "@1773502200",
        1773502200,
        1773502200000,
    ],
)
def test_usual_spellings_name_the_same_moment(text):
    assert dates.parse(text) == "2026-03-14T15:30:00Z"


@pytest.mark.posix("changing the time zone")
def test_a_bare_date_is_that_whole_local_day(monkeypatch):
    monkeypatch.setenv("TZ", "XXX-2")
    time.tzset()
    assert dates.parse("2026-03-01") == "2026-02-28T22:00:00Z"
    assert dates.parse("1 Mar 2026", end_of_day=True) == "2026-03-01T21:59:59Z"


@pytest.mark.parametrize(("text", "days"), [("two weeks ago", 14), ("3.days", 3), ("last week", 7)])
def test_relative_dates_count_back_from_now(text, days):
    assert dates.days_ago(days + 0.01) < dates.parse(text) < dates.days_ago(days - 0.01)


@pytest.mark.parametrize("text", ["notadate", "", "2026-13-01", "5", "9" * 30, "2 fortnights ago"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="is not a date"):
        dates.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        *("March", "March 2026", "4 March", "3pm", "4 Mar 26", "01/02/26", "1 2 2026"),
        *("2026/13/01", "2026 13 01", "4 Mar 2026 15:30 CST", "4 Mar 2026 15:30 EST+3"),
    ],
)
def test_no_part_of_a_date_is_guessed(text):
    with pytest.raises(InputError, match="is not a date"):
        dates.parse(text)


def test_yesterday_may_have_a_time():
    assert dates.parse("yesterday 5pm") == dates.parse("yesterday").replace("T00", "T17")


def test_an_ambiguous_day_is_not_guessed():
    with pytest.raises(InputError, match="either of two days"):
        dates.parse("01/02/2026")


@pytest.mark.parametrize("days_back", range(1, 7))
@pytest.mark.parametrize("length", range(7))
def test_a_period_between_weekdays_is_never_backwards(days_back, length):
    first = date.today() - timedelta(days_back)
    last = first + timedelta(length)
    start = dates.parse(f"{first:%A}")
    assert (start, dates.parse_end(f"{last:%A}", start)) == (
        f"{first}T00:00:00Z",
        f"{last}T23:59:59Z",
    )


def test_until_todays_weekday_includes_today_unless_it_says_last():
    today = date.today()
    assert dates.parse_end(f"{today:%A}", None) == f"{today}T23:59:59Z"
    assert dates.parse_end(f"last {today:%A}", None) == f"{today - timedelta(7)}T23:59:59Z"
