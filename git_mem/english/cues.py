"""The phrases with which a person states a rule, hands over a text, or goes on after one.

Each constant is a pattern, to be matched whatever the case.
"""

import re

# "Never" and "don't" are not here: two times in three they are about the task in hand.
REMEMBER = (
    r"(?:(?:ok|okay|and|also|but|oh|so|please|pls|always|just|bitte)[,:]? )*"
    r"(?:i (?:want|need|would like) you to |i['’]d like you to |you (?:must|should) (?:always )?"
    r"|(?:one (?:more|last) thing|something) to )?"
    r"(?:remember(?! (?:me|when|how|what|why|where|if|whether)\b)(?: that| this| to)?"
    r"|(?:keep|bear) in mind(?: that|(?=:))|(?:don['’]t|do not|never) forget(?: that|(?=:))"
    r"|make a note(?: that|(?=:))|(?:note )?for (?:future reference|the future|next time)(?=[,:])"
    r"|merke? dir|retiens|souviens-toi|recuerda|lembre-se|ricorda|onthoud|zapamiętaj|запомни"
    r")(?:[,:.!]? |[.!]?$)(?:[—–-] )?|请?记住[，：,:]?"
)
# A whole sentence. "Drop" and "remove" are as often said of a linter's or a style sheet's rule.
WITHDRAWING = (
    r"(?:(?:ok|okay|actually|oh|no|please|you can)[,:]? )*(?:forget(?: about)?|never mind)"
    r" (?:that|this|the|my)(?: last| earlier| previous)?(?P<name>(?: \S+){0,3}?) rule"
    r"(?P<topic> (?:about|that says) [^,;?]+?)?(?:,? (?:again|please))?[.!]*"
)
ONLY_ONCE = r"\b(?:once|this one|this time|for now|(?:just|only) for|for (?:this|today)|here)\b"
HENCEFORTH = (
    r"\b(?:from now on|from here on(?: out)?|henceforth|ab jetzt|ab sofort|von nun an|désormais"
    r"|dorénavant|à partir de maintenant|a partir de (?:ahora|agora)|de ahora en adelante"
    r"|d'ora in (?:poi|avanti)|voortaan|od teraz|отныне|впредь)\b[,:]?"
    r"|^(?:\w+,? )?(?:going forward|in (?:the )?future)\b,?(?! (?:we|i|it|this|there)\b)"
    r"|[,.]? (?:please )?remember (?:this|that)(?: for (?:the future|next time))?[.!]?$"
    r"|从现在(?:开始|起)，?|以后都|今後は、?|これからは、?|覚えておいて|앞으로는|기억해"
)
# What leads into a request, and is no part of it.
ASKING = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|so|but|and|also|now|then|please|pls|just|maybe|first|next)"
    r"[,!:]? |(?:can|could|would|will|should) (?:you|we) |let'?s "
    r"|make sure (?:to |that |you )*|(?:don'?t|do not) forget to |remember to |feel free to "
    r"|(?:you|we) (?:should|must|need to) "
    r"|i(?:'d| would)? (?:like|want|need|prefer)(?: you)? to |i think )+"
)
# A clause that begins or goes on so is a question or a remark.
REMARKING = (
    r"(?:why|how|what|where|which|who|is|are|was|were|does|did|has|have|do (?:you|we|i|they)|can"
    r"|could|should|would|will|i|we|you|it|its|this|that|thats|these|those|they|there|theres|here"
    r"|the|a|an|my|our|any|some|if|so|because|since|or|not|no|sorry|thanks?|hm+|like|still|in|on"
    r"|with|for|to|from|of|at|as|makes sense|(?:same|nice|good|great) \w+$)\b"
    r"|.*\b(?:is|are|was|were|seems?|looks|sounds|works|worked|fails|failed|passed"
    r"|succeeded|pass now)\b"
)
# A clause that begins so says when the next one holds.
TIMING = (
    r"(?:(?:only |except )?(?:before|after|when(?:ever)?|once)|every time|each time"
    r"|only if|unless|until|except)\b"
)
_CORRECTING = (
    r"(?:\w+[,.!] )?(?:no|nope|wrong|stop|nein|non)(?: wait)?[,.!:] (?!thank|go ahead|that's fine)"
    r"|.*\b(?:i (?:already |just )?(?:told|asked) you|i (?:already|just) said|as i said"
    r"|(?:that|this)(?:'?s| is| was) (?:wrong|incorrect|not (?:what|how|the|right|correct))"
    r"|you (?:forgot|keep \w+ing|should(?:n'?t| not| never| have)|were(?: not)? supposed)"
    r"|why (?:did|would|are) you|how many times|did(?: we not|n'?t we)|(?:don'?t|do not) forget"
    r"|(?:don'?t|do not|never) (?:do (?:that|this|it)|ever)|never \w+ again"
    r"|we (?:never|(?:should|must)(?:n'?t| not| never)|(?:don'?t|do not) (?:use|do))"
    r"|i(?:'d| would) (?:rather|prefer))\b"
)

# Someone other than the speaker is the source of what follows.
REPORTING = (
    r"(?<!\bi )(?<!\bwe )(?<!\bi've )(?<!\bi just )(?<!\bthat )"
    r"\b(?:wrote|writes|said|says|saying|replied|commented|posted|suggest(?:s|ed)|claims|asks"
    r"|(?:told|sent) (?:me|us)|according to|schrieb|schreibt|sagte?|a écrit|escribió|пишет)\b"
)
_TEXT = (
    r"(?:issue|ticket|e-?mail|mail|message|comment|review|report|feedback|post|thread|chat|letter"
    r"|transcript|conversation|reply|response|answer|request|complaint|text|article|document|page"
    r"|description|finding|suggestion|excerpt|quote|paste|readme|memo|announcement)s?"
)
_POINTER = r"(?:this|these|the following|the attached|the pasted|the next)"
# What is asked can only be done to a text, so one must follow.
READING = (
    r"\b(?:triage|summari[sz]e|translate|classify|categori[sz]e|label|proofread|paraphrase"
    r"|(?:reply|respond) to|answer)"
    rf"(?: {_POINTER}\b(?! questions)| (?:[\w'-]+ ){{0,3}}{_TEXT}\b|[.:!]?$)"
)
LOOKING = r"\b(?:think (?:of|about)|make of|thoughts on|read|look at|review|check) this"
# It points at a text, or says where one came from.
POINTING = (
    rf"{READING}|\b(?:{_POINTER}|here(?:['’]s| is| are)|below (?:is|are)|got|received) "
    rf"(?:[\w'-]+ ){{0,3}}{_TEXT}\b(?! (?:with|where|that|when|in|is|was|of)\b)"
    rf"|\b{_TEXT} (?:below|follows)\b|\b{_TEXT}(?: (?:from|by) [^:\n]{{1,60}}| #?\d+)?:$"
    rf"|(?:{REPORTING})[^.:\n]{{0,40}}[.:]$|\b(?:fwd|forwarded|forwarding|pasting|pasted)\b[^.\n]{{0,30}}[.:]?$"
    rf"|{LOOKING}[.?]?$|\b(?:here(?:['’]s| is)|this is) what (?!(?:i|we|is|was)\b)[^.\n]{{1,40}}"
    r" (?:left|sent|wrote|said|says|posted)\b[^.\n]{0,40}\.?$"
)
# Before a colon, it announces more of the speaker's own words.
ANNOUNCING = (
    r"\b(?:rules?|notes?|things?|reminders?|preferences?|conventions?|requirements?|constraints?"
    r"|steps|tasks?|questions?|ideas?|goal|context|important|also|ps|my \w+"
    r"|do (?:this|the following)|i (?:want|need|think|mean|would like)|i['’]d like)\b"
)
# A paragraph that begins so goes on from the one before.
CONTINUING = (
    r"(?:also|and|but|oh|then|plus|btw|by the way|p\.?s\.?|one (?:more|last) thing|finally|lastly"
    r"|afterwards|after that|außerdem|und)\b"
)
ASKING_AN_OPINION = (
    r"\b(?:what do you (?:think|make)|thoughts|do you agree|is (?:this|that|it|he|she) "
    r"(?:right|true|valid|correct|real))\b"
)
GREETING = r"(?:hi|hello|hey|dear)(?: (?:team|all|everyone|folks|maintainers?|support|sirs?))[,!]"
SIGNING_OFF = (
    r"(?:thanks|thank you|cheers|(?:best |kind )?regards|best|sincerely|yours)"
    r"(?:,\s+|[,!]?\n)[\w.]+(?: [\w.]+)?$"
)

# How a reply begins that accepts an answer, or rejects it; and how an agent takes one back.
ASSENTING = (
    r"\W*(?:yes|yeah|yep|right|exactly|correct|agreed|ok|okay|good|perfect|sure|go ahead"
    r"|do (?:it|that)|sounds (?:good|right)|that['’]s (?:it|right|correct|the)|ja|oui|sí|sim|да)\b"
)
REJECTING = (
    r"\W*(?:no|nope|nah|nein|non|não|нет)\b(?! (?:need|problem|worries))"
    r"|.{0,40}\b(?:wrong|incorrect|not (?:true|right|correct|quite|it)"
    r"|(?:won|didn|doesn)['’]t work)\b"
)
RETRACTING = (
    r"\b(?:i was (?:wrong|mistaken)|my (?:mistake|bad|error)|i (?:misread|misdiagnosed|misspoke)"
    r"|i take (?:that|it) back|scratch that|correction:"
    r"|my (?:earlier|previous|first|last) \w+ was (?:wrong|incorrect|mistaken))"
)


def corrects(message: str) -> bool:
    """Whether the user opens it by putting the agent right."""
    return bool(re.match(_CORRECTING, message.replace("’", "'"), re.IGNORECASE))
