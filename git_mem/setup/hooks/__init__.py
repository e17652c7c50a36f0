"""Getting git to run our shims, beside the hooks and managers that are already there.

Start at `install`. It copies the `shims`, and leads git to them through `config_hooks`,
`hook_files`, `husky` or `lefthook`, according to what `existing_hooks` finds.
"""
