"""Speed as ratios, and ranking quality. Run them with `make bench`."""
