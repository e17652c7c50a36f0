"""How text is spelled for the text index. Memories and queries both pass through here.

FTS5 folds case and accents, stems English and splits at punctuation. It does not split camelCase,
nor scripts that are written without spaces, and it knows no other language's endings.
"""

import re
import unicodedata

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Compiled on first use: hooks seldom need it.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f]"
)
_VOWELS = "aeiouyıøæаеиоуыэюяіїєьαεηιουω"
_LONGEST_ENDING = 3
_SHORTEST_STEM = 4
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_JOINT = re.compile(r"[A-Z+#](?<=[A-Za-z0-9].)")  # most texts have none, and so no such name
_NAME = re.compile(r"[A-Za-z0-9]+(?:\+\+|#)?")


def spaced(text: str) -> str:
    """`text` on one line, with each character of an unspaced script as a word of its own."""
    if not text.isascii():
        text = re.sub(UNSPACED, r" \g<0> ", unicodedata.normalize("NFKC", text))
    return " ".join(text.split())


def parts(text: str) -> list[str]:
    """Second spellings of the names in `text`: `get User Name` for `getUserName`."""
    spellings = []
    for name in dict.fromkeys(_NAME.findall(text)) if _JOINT.search(text) else ():
        if name[-1] in "+#":  # or C, C++ and C# would be one word
            spellings.append(name.replace("++", "plusplus").replace("#", "sharp"))
        elif not (name.islower() or name[1:].islower()) and _HUMP.search(name):
            spellings.append(_HUMP.sub(" ", name))
    return spellings


def any_phrase(phrases: tuple[str, ...]) -> str:
    """An FTS5 query in which users' text is only ever text."""
    return " OR ".join(map(_phrase, phrases))


def any_ending(word: str) -> str:
    """An FTS5 query for a word of any alphabetic language, whatever ending it has.

    Endings are short and begin with a vowel, which is enough to know without a dictionary.
    """
    for cut in range(max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM), len(word)):
        if unicodedata.normalize("NFD", word[cut].lower())[0] in _VOWELS:
            return f'"{word[:cut]}" *'
    return f'"{word}" *'


def _phrase(text: str) -> str:
    spelled = spaced(text)
    if not spelled.isascii() and spelled.isalpha() and len(spelled) >= _SHORTEST_STEM:
        return any_ending(spelled)
    return '"{}"'.format(spelled.replace('"', '""'))
