"""How unlike a word a string is. Pure."""

import re
from itertools import pairwise

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})")
# For each letter, those that usually follow it: 97% of the pairs in Python's standard library.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baceijlorsuy cacehiklmorstuy dadeilnorstu eabcdefgiklmnopqrstuvwxy "
    "faefilorstuy gaeghilnorsu haeiortu iabcdefglmnoprstvxz ju keilsw lacdeilopstuy mabdeimopstu "
    "nacdefgiklnopstuvy oabcdefgiklmnoprstuvw padehiloprstuy qu racdefgiklmnoprstuvwy "
    "sacefhiklmnopstuwy tacdefhilmoprstuwy uabcdefgilmnoprst vaeio waehinors xceipt yeimnpst ze"
)
_USUAL_PAIRS = {row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:]}


def odd_pairs(part: str) -> int:
    """How many neighbouring characters would seldom be neighbours in a word or a number."""
    odd = 0
    for word in _WORD_START.split(part):
        for first, second in pairwise(word):
            if first.isdigit() or second.isdigit():
                odd += first.isdigit() != second.isdigit()
            elif first.islower() and second.isupper():
                odd += 1
            elif first != second:
                odd += (first + second).lower() not in _USUAL_PAIRS
    return odd
