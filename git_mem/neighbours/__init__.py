"""What the other branches and worktrees of a clone are doing, as far as it bears on this one.

`changes` finds what each does to a file, `versions` compares two versions of it, `comparisons`
keeps the result, and `splices` decides whether two changes meet. `overlaps` puts those together,
and asks `stacks` which work two branches share, and `moves` what a file used to be called.
`landings` finds the work that has reached the trunk, and `failures` the commands that have failed
elsewhere. `running` reads the turns that are not stored yet, `purposes` says what some work is for,
and `wording` has the sentences.
"""
