"""Taking the grammar out of a prompt that is not in English. Pure.

A store has few memories in such a language, so its commonest words look rare, and would match.
"""

import re

from git_mem.english import vocabulary

_SPACED = """
    aber alle allen als auch auf aus bei beim bin bis bitte da damit dann das dass dem den denn der
    des die diese diesem diesen dieser dieses doch du durch ein eine einem einen einer eines er es
    für gibt habe haben hat ich ihr im immer ist jetzt kann kannst kein keine können mal mehr mir
    mit muss müssen nach nicht nie noch nur ob oder ohne schon sein sich sie sind soll sollen um
    und uns unter vom von vor warum weil wenn werden wie wir wird wurde zu zum zur über
    al algo antes aquí cada como con cuando cómo de debe del desde después donde el ella en entre
    era esa ese eso esta estas este esto estos está están favor fue hacer hasta hay haya la las le
    lo los más mi muy nada nos nunca para pero por porque puede puedes que qué se sea ser si siempre
    sin sobre solo son su sus también tiene todas todo todos un una unos y ya
    au aussi aux avant avec ce ces cette comme dans depuis doit dont elle est et faire faut il ils
    jamais je les leur mais ne nous ont ou où par pas peut peux plus pour pourquoi quand qui sans
    ses sont sur toujours tous tout toutes tu une vous à été être
    ao aos com depois deve dos ela ele em essa esse estão foi isso mas na nas não os pela pelo pode
    quando sem sempre seu sua são também tem uma você é
    alla anche che ci dal dalla degli dei della delle di dopo essere gli ha mai nel nella non ogni
    per perché più può quello questa questo senza sono sul sulla tutte tutti è
    aan altijd bij dat deze dit door een geen heeft het ik kan maar met moet naar niet nog nooit
    om omdat ook op te uit van voor waarom wat wij worden wordt zijn zonder
    alla att av det eller ett fra från för har ikke inte jag jeg med men og och på skal ska som til
    till varför vi är
    aby ale bez być czy dla dlaczego jak jako jest jsou już na nie od oraz po pro proč przez
    przy się są tak tego tylko w z za ze że
    ama bir bu daha değil gibi her için ile kadar lütfen neden olarak sonra ve veya çok önce
    adalah akan atau dalam dan dari dengan harus ini itu ke pada semua tidak tolong untuk yang
    ei että ja jos kanssa kun miksi mutta ole ovat tämä az egy ez hogy miért nem és
    care cu din este nu pentru sunt să în și
    bị cho các có của không khi là một những này trong tại và với được để
    без бы был была были было быть в во вот все всегда всех всё вы да для до если есть ещё же за
    и из
    или к как когда ли мы на надо не нет но нужно о он она они от по пожалуйста после почему при с
    так также то только у уже что чтобы это этого этот я але від це чому що щоб як і є
    από για δεν είναι και με να που στη στο τα τη την της το τον του των
    أن إلى التي الذي على عن في كل لا لماذا ما مع من هذا هذه از است این با برای به در را که
    אני את זה כל לא למה עם על של
    और का की के को क्यों नहीं पर में यह लिए से है हैं
"""
# These scripts put no space around their particles. Japanese writes its grammar in hiragana.
_UNSPACED = (
    "[\u3040-\u309f]+"
    "|为什么|是不是|怎么|什么|所有|我们|你们|他们|这个|那个|这些|那些|一个|一下|可以|应该|需要|必须"
    "|因为|所以|但是|如果|已经|没有|不要|不是|不能|还是|时候|帮我|[的了吗呢吧啊把被都也就是]|请(?!求)"
    r"|(?:해 ?)?주세요|[합습입됩]니다|모든|그리고|하지만"
    r"|(?:에서|으로|하지|해야|하는|[은는을를의에])\b"
    "|ทำไม|ไม่|ที่|และ|ของ|ให้|ได้|เป็น|จาก|ทั้งหมด|ครับ|ค่ะ|กรุณา|ต้อง|การ"
)
_SURELY_FOREIGN = 4  # letters. Alone, "mit" or "die" is as likely to be a name or English.
_FOREIGN = frozenset(_SPACED.split())


def without_particles(text: str) -> str:
    return text if text.isascii() else re.sub(_UNSPACED, " ", text)


def among(words: list[str]) -> set[str]:
    """Those of a text's words that are another language's grammar."""
    found = set(_FOREIGN.intersection(words))
    if len(found) < len(vocabulary.GRAMMAR.intersection(words)):
        return set()
    if len(found) == 1:
        return {word for word in found if len(word) >= _SURELY_FOREIGN or not word.isascii()}
    return found
