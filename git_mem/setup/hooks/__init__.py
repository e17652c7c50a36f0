"""Getting git to run our shims, beside the hooks and managers that are already there."""
