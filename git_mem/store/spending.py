"""What language models have cost, by local day, and which of them refused to answer."""

from datetime import date

from git_mem import dates
from git_mem.frozen import Frozen
from git_mem.store.database import Store


class Spend(Frozen):
    tokens: int
    calls: int

    def as_json(self) -> dict[str, int]:
        return {"tokens": self.tokens, "calls": self.calls}


def today(store: Store) -> Spend:
    sql = "SELECT total(tokens), total(calls) FROM spending WHERE day = ?"
    ((tokens, calls),) = store.rows(sql, [date.today().isoformat()])
    return Spend(max(int(tokens), 0), int(calls))


def record(store: Store, provider: str, model: str, spend: Spend) -> None:
    """Add to today's total. Negative tokens give back part of an estimate."""
    store.run(
        """INSERT INTO spending (day, provider, model, calls, tokens, at)
        VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (day, provider, model)
        DO UPDATE SET calls = calls + excluded.calls, tokens = tokens + excluded.tokens,
        at = excluded.at""",
        [date.today().isoformat(), provider, model, spend.calls, spend.tokens, dates.now()],
    )


def last_model(store: Store, provider: str) -> str | None:
    """The model that most recently did paid work for this provider."""
    sql = "SELECT model FROM spending WHERE provider = ? AND tokens > 0 ORDER BY at DESC LIMIT 1"
    row = store.row(sql, [provider])
    return row[0] if row else None


def refusal(store: Store, setup: str) -> str | None:
    """Why the latest call with this provider, model and key was refused, if it was today's."""
    sql = "SELECT cause FROM refusals WHERE setup = ? AND at > ?"
    row = store.row(sql, [setup, dates.days_ago(1)])
    return row[0] if row else None


def set_refusal(store: Store, setup: str, cause: str | None) -> None:
    if cause is None:
        store.run("DELETE FROM refusals WHERE setup = ?", [setup])
    else:
        store.run(
            "REPLACE INTO refusals (setup, cause, at) VALUES (?, ?, ?)", [setup, cause, dates.now()]
        )
