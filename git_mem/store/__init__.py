"""The SQLite store, and the only code that speaks SQL.

Start with `database` for the connection and `schema` for the tables. `writing` and `reading` turn
memories into rows and back, and `selection` decides which of them a reader gets. Each other module
has the queries of one subject.
"""
