"""Every list of English words that titles, search and recall go by, and the forms of a word.

The redactor and sync's password check keep their own, so that no change here can let a secret out.
"""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Search ignores these.
GRAMMAR = _set("""
    a about also am an and any are as at be been being but by can could did do does doing for from
    had has have he her here him his how i if in into is it its just may me might my no nor not now
    of on or our s she should so some such t than that the their them then there these they this
    those to too us very was we were what when where which while who whom why will with would you
    your
""")
# No title ends in one of these.
SMALL = GRAMMAR | _set("""
    after all because before both each it's more most one only other out over still that's there's
    two up via yes
""")

# What people and agents alike say of any work.
_TALK = _set("""
    actually again already approach branch build change changes check clean code commit commits
    correct different done error everything file files fine first fix fixed good great idea issue
    look looks main make need new next ok okay option perfect plan pr problem ready review right run
    same second simple step summary test tests thanks thing things update way well work working
    works wrong
""")
# How people tell an agent to go on.
_STEERING = _set("""
    add ahead continue fail failing fails go going keep lets lgtm nice open please proceed push
    revert ship sounds sure thank try undo write yeah yep
""")
# Words that report on the conversation, and say nothing of the project.
EMPTY = _set("""
    actual added analysis answer applied bug builds case cause changed checks cleanly clear
    committed complete completed confirmed correctly couple current currently exactly expected
    failure few final finding findings finished fixes found full green implementation implemented
    issues key likely lint linter made makes needed needs options part pass passed passes passing
    point problems pushed question quick real reason recap remaining result results root set short
    steps successful successfully suite three updated useful valid verified version worked
""").union(SMALL, _TALK)
# A request that has only these names nothing new.
GO_AHEAD = _set("address amend apply cool let's retry sense").union(EMPTY, _STEERING)
# A sentence with one of these may mean nothing without another.
POINTING_AWAY = _set("it same that these this those")
REFUSING = _set("no nope not wrong")
# In reply to talk, these make a ruling of a question, or of words that would only let it go on.
_COUNTERING = (
    *(" instead ", " rather ", " why not ", " how about ", " what if ", " shouldn't "),
    *(" option ", " first one ", " the second ", " other one ", " keep it ", " keep them "),
)
# In a prompt, these help to rank, but never make a match by themselves.
EVERYDAY = _set("""
    all alright another any anything approve approved back better between bit both broken call carry
    could d didn difference doesn don errors explain failed finish get give hello help hi instead
    isn know last left let like little ll longer lot m maybe mean means merge more move much nope
    one onto other others pull re really rebase remove rest see shorter should show simply
    something sorry start still stop summarize tell think time today understand until up use ve wait
    want whatever would yes
""").union(_TALK, _STEERING)
# Words of time, amount and manner, and those of any program. It takes two to make a match.
GENERAL = _set("""
    afternoon allow always bad best big bigger bug button case class cool correctly couple create
    current data date day deal default detail double drop early easy either else end enough entire
    evening example extra fast faster feature few field final find finished folder forget form free
    full function half handle hard high hold hour item job large late later leave line list load
    long low matter method mind minute mode moment month morning name never night note number off
    old order original page part pause place point print put question quick quickly rather read real
    reason result retry return running safe save say send sense set short side skip slow small soon
    sort stay store string stuff support switch take three tomorrow top total true turn twice two
    type user value version week whole word worry year yesterday
""")
# A prompt with one of these asks for work, or says whose project it means.
OF_THE_PROJECT = _set("""
    add broken bug build change configure crash crashes debug delete deploy disable enable error
    fail failing fails fix implement install integration investigate migrate optimise optimize our
    refactor release remove rename replace review rewrite test tests update upgrade we
""")

# What a question is framed with, and what any commit might say. They name no subject.
FRAMING = _set("""
    add added adds allow allows anything bad break breaking breaks broke broken bug bugs cause
    caused change changed changes choose chose decide decided ever fail failed fails fix fixed fixes
    get go goes going gone got happen happened happens instead issue issues made make makes new
    problem problems reason rid start started still stop stopped use used uses using went work
    worked works wrong
""")
# A title with one of these may overturn an earlier memory.
REVERSING = _set("""
    abandon abandoned deprecate drop dropped instead longer migrate migrated remove removed replace
    replaced revert reverted stop stopped switch switched undo
""")
# A title with one of these is about housekeeping.
CHORES = _set("""
    build changelog ci comment comments doc docs documentation flaky link links lint merge mypy
    readme release review ruff test tests typo typos unused warning warnings
""")
# These would make a poor search.
VAGUE = _set("""
    after against avoid before check correct during edge error errors handle message minor missing
    possible potential remove small update without write
""")

# What follows one of these says where or when an instruction holds.
SCOPING = _set("after before during except for if in inside on under unless when whenever while")
LANGUAGES = _set("""
    arabic chinese czech danish dutch english finnish french german greek hebrew hindi italian
    japanese korean norwegian portuguese romanian russian spanish swedish turkish ukrainian
""")
# An instruction means the same without these.
FILLER = GRAMMAR | _set("""
    actually add again all already also always another anymore codebase each ever every get give
    instead it's let let's lets make maybe need ok okay once one please pls prefer project put
    really repo repository sure thanks up use uses using want well whenever write writing yeah yep
    yes
""")
# The chores that a user sets going when the time has come. They say nothing of how to work.
ERRANDS = _set("""
    amend ahead answer back branch change check clean code comment commit conflict continue create
    current done error explain feedback file finish fix go going good great help implement issue
    keep know last latest look main master merge more next onto open option other out over pick plan
    pr problem proceed push ready rebase recent request rest resume review run see show sound start
    state step stuff switch take tell test thing think try understand update wait work
""")
# These make a way of working out of an errand.
MANNER = _set("after before first new only separate separately without")
# The verbs that begin a title of each type.
VERBS = {
    "bugfix": _set("fix correct repair resolve prevent avoid stop guard handle"),
    "feature": _set("""
        add implement introduce support create allow enable new offer provide expose let build show
        serve accept teach
    """),
    "refactor": _set("refactor rename move extract simplify split clean cleanup tidy restructure"),
    "decision": _set("decide choose chose adopt prefer switch"),
}

# A rule says the same without these.
NEEDLESS = _set("""
    a always an any are be do does ever i is must our please should the we you your
""")
DENYING = _set("""
    aren't avoid can't cannot doesn't don't dont isn't mustn't never no not shouldn't
""")
# What is listed under a heading with one of these is not to be done.
DISOWNING = DENYING | _set("anti-pattern anti-patterns bad deprecated don'ts mistakes old wrong")
# These begin the part of a rule that says where or when it holds.
NARROWING = _set("at during for from in inside on to under when with")
# A number after one of these is an amount. After another word it is a name, as in "step 2".
BEFORE_AN_AMOUNT = _set("after at every for least most of than to under within")
NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
OPPOSITES = (
    ("before", "after"),
    ("enable", "disable"),
    ("allow", "forbid"),
    ("include", "exclude"),
    ("true", "false"),
    ("required", "optional"),
    ("uppercase", "lowercase"),
)

_ENDINGS = ("ions", "ion", "ing", "ies", "ied", "es", "ed", "s", "e", "y")  # the longest first
_SHORTEST_STEM = 3


def stem(word: str) -> str:
    """What the forms of a word begin with: `retr`, for `retry`, `retries` and `retried`."""
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            return word if word.endswith("ss") else word.removesuffix(ending)
    return word


def begin_alike(word: str, other: str) -> bool:
    """True of any two words with one stem, and of many others."""
    return word[:_SHORTEST_STEM] == other[:_SHORTEST_STEM]


def is_among(word: str, listed: frozenset[str]) -> bool:
    """Whether it is listed, or is the plural or the past of a word that is."""
    return any(word.removesuffix(ending) in listed for ending in ("", "s", "es", "d", "ed"))


def counters(words: list[str]) -> bool:
    """Whether a reply of these words chooses something other than what was proposed."""
    spaced = " ".join(["", *words, ""])
    return any(cue in spaced for cue in _COUNTERING)
