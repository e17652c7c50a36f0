"""Sharing a project's memories through refs on its git remote. See docs/sharing.md.

Start with `session`, which runs one sync: `fetch`, then `receive`, then `send`. What travels is
defined in `record_format` and `ref_format`. `rule` decides which memories may go, `privacy` which
part of each, and `gate` stops credentials. `identity` keeps other projects' refs out, and
`own_pins` guards what this user has pinned. A long sync has `decoder` work ahead of the store.

A branch that has not landed travels as its memories and its checkpoints (`checkpoint_format`).
`shared_branches` says which go, and `receive_branches` hands them to adoption.
"""
