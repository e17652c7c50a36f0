"""Databases in the shape of claude-mem's, with only the columns that their rows have."""

import sqlite3
from contextlib import closing

EPOCH = 1_772_359_200_000  # 2026-03-01T10:00:00Z


def observation(number, **columns):
    usual = {"memory_session_id": "m1", "project": "shop", "type": "bugfix", "title": f"n{number}"}
    return {"id": number, **usual, "created_at_epoch": EPOCH + number, **columns}


def create(path, **tables):
    session = {"id": 1, "content_session_id": "c1", "memory_session_id": "m1", "project": "shop"}
    prompt = {"id": 1, "content_session_id": "c1", "prompt_text": "Why?", "created_at_epoch": EPOCH}
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        for table, rows in ({"sdk_sessions": [session], "user_prompts": [prompt]} | tables).items():
            if names := list({name: None for row in rows for name in row}):
                db.execute(f"CREATE TABLE {table} ({', '.join(names)})")
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})"
                db.executemany(insert, [list(map(row.get, names)) for row in rows])
    return path
