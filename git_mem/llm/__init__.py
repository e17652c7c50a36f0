"""The only code that talks to language models.

Start at `client`, which retries and counts tokens. It sends each attempt through a `provider`:
`claude_code` or `codex`, which run through `programs`, or one of `http_providers`. `failures` says
what an error means.
"""
