"""Whether a memory still holds.

`judging` compares memories with a reader's checkout, and `View.judged` is the way to it. `present`
and `past` tie a memory to its lines, files and names. `losses` tells what a checkout lacks of them,
`causes` finds the commit that took them, and `wording` says so.
"""
