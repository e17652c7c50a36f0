"""Sharing a project's memories through refs on its git remote. See docs/sharing.md.

Start with `session`, which runs one sync: `fetch`, then `receive`, then `send`. What travels is
defined in `record_format` and `ref_format`. `rule` decides which memories may go, `privacy` which
part of each, and `gate` stops credentials. `identity` keeps other projects' refs out, and
`own_pins` guards what this user has pinned.
"""
