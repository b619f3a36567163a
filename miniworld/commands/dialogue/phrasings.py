"""The plain commands that an everyday wording may stand for, the likeliest first."""

import re
from collections.abc import Iterator

from miniworld.commands.dialogue.speech import is_set_phrase
from miniworld.commands.engine.matching import best_matches, company
from miniworld.commands.everyday.vocabulary import vocabulary_of
from miniworld.language import lexicon
from miniworld.typography import plain_marks
from miniworld.world.objects import WorldObject

_LEAD_IN = re.compile(
    r"(?i)^(?:(?:please|pls|plz|kindly|ok|okay|alright|all right|now|then|and|so|well|just|next|first|also|"
    r"um|uh|hmm|maybe|let me|lemme|go ahead and|(?:go|try) and|(?:try|attempt|decide|want|time) to|how about|"
    r"i(?:['’]?d| would) (?:like|love) to|i (?:want|need|wish|have) to|i wanna|i['’]?ll|i will|i shall|"
    r"(?:i['’]?m|i am) (?:going to(?! the)|gonna)|i(?! ?$))\b[ ,]+)+"
)
# With nobody else here these can only be addressed to the world itself.
_ASKING = re.compile(r"(?i)^(?:(?:can|could|may|should|shall) (?:i|we)|(?:can|could|would) you|let['’]?s) ")
_TAIL = re.compile(
    r"(?i)(?:,? (?:please|pls|plz|now|again|first|too|instead|for me|thanks|some more|once|twice|a few times|"
    r"a bit|a little|for a (?:bit|while|moment)|as well|in (?:more )?detail|up close|"
    r"(?:that )?i(?:['’]m| am) (?:carrying|holding)|(?:to see|to find out|because|so that|so i) .+))+$"
)
_WITH_WORDS = re.compile(r"(?i)(?:say|shout|yell|reply|answer|whisper|tell|think|note|emote) \S")
_MANNER = re.compile(r"(?i)(?:^|(?<= ))(?:very |more )?(\w{3,}ly|closer|harder)(?: |$)")
_CONTRACTIONS = [
    (re.compile(r"(?i)^(who|what|where|how)['’]?s\b"), r"\1 is"),
    (re.compile(r"(?i)^(?:i['’]m|im)\b"), "i am"),
]

_PLACE = r"(?:(?:the|this|my) )?(?:room|place|area|surroundings|location|scene)"
_HERE = rf"(?:here|around|about|nearby|there|in here|around here|with me|here with me|in {_PLACE})"
_MINE = r"(?:my |the )?(?:inventory|inv|items|things|stuff|bag|backpack|pack|pockets?|belongings)"
_SHOW = r"(?:(?:show|list|display|view|see|check|open|get|give|print|read|tell|what is|what are)(?: me)? )"
_WAYS = r"(?:exits|an exit|the exit|directions|ways(?: out)?|way out)"
_BUILDING = "(?:shop|store|house|building|inn|church|cave)"
_WHEREABOUTS = "on|in|inside|under|by|near|for|at|beside|behind|above|next to"
_ASKED = [
    (rf"where am i(?: now| exactly)?|where are we|where is (?:this|here|{_PLACE})", "look"),
    (rf"what (?:is|is there|else is|is in) (?:{_HERE}|{_PLACE})|what (?:place|room) is this", "look"),
    (rf"what (?:do|can) i see(?: {_HERE})?|what is around me|what room am i in|surroundings|room", "look"),
    (
        rf"who (?:else )?(?:is|is there|is all) {_HERE}|who (?:can|do) i (?:see|talk to)|am i alone",
        "who here",
    ),
    (
        rf"who(?: else)? is (?:online|on|playing|in (?:the|this) (?:game|world))|{_SHOW}?(?:players|people)",
        "who",
    ),
    (r"who am i|whoami|what do i look like|how do i look|what am i wearing|what is my name", "look me"),
    (r"diagnose|status|stats|health|character", "look me"),
    (
        r"what (?:am i (?:carrying|holding)|(?:items |things )?do i (?:have|carry|own)|have i got).{0,12}",
        "inventory",
    ),
    (rf"(?:{_SHOW}|take |(?:look|search|what is) (?:in|at|through|inside) )?{_MINE}", "inventory"),
    (
        rf"(?:{_SHOW}|look (?:for|at) |where (?:is|are) )?(?:the |my |an? |all |available )*{_WAYS}(?: "
        r"here)?",
        "exits",
    ),
    (
        r"(?:where|which ways?|what directions?) (?:else )?(?:can|do|should) i go(?: from here| next)?",
        "exits",
    ),
    (r"(?:what|which) exits are there|how (?:do|can) i (?:leave|get out)(?: of here)?|where to", "exits"),
    (rf"(?:{_SHOW}|look at )(?:the |a |my )?map|is there a map|m", "map"),
    (rf"what time is it|{_SHOW}(?:the )?(?:time|date)|what day is it(?: today)?|date", "time"),
    (rf"{_SHOW}?(?:my |the )(?:score|points)|how am i doing|points|full ?score|{_SHOW}score", "score"),
    (rf"{_SHOW}?(?:my |the )?(goals|notes|commands|relationships)", r"\1"),
    (r"inventory list", "inventory"),
    (r"(?:explore|check out) (.+)", r"go \1"),
    (r"(?:my )?(?:quests?|objectives?|tasks)", "goals"),
    (rf"{_SHOW}?(?:a )?(?:list of |all |available |the )*(?:commands|verbs|actions)(?: list)?", "commands"),
    (r"what (?:commands|verbs) (?:are there|can i use|do you (?:know|understand))", "commands"),
    (
        rf"{_SHOW}?(?:an? |some |another )?(?:hints?|clues?)|i (?:am stuck|need a hint)|stuck|any hints",
        "hint",
    ),
    (r"what (?:should|do|must) i do(?: next| here)?|what (?:now|next)|now what|what", "hint"),
    (
        r"what am i (?:supposed|meant) to (?:do|be doing)(?: here)?|how do i win|what is (?:the|my) "
        r"(?:goal|quest|objective|mission)",
        "hint",
    ),
    (r"what is (?:this|the) (?:game|world|story)(?: about)?|what is this|why am i here", "about"),
    (
        rf"h|halp|help me|i need (?:some )?help|{_SHOW}?(?:the )?(?:help|instructions|options|controls|"
        r"menu|tutorial)",
        "help",
    ),
    (
        r"what (?:else )?can i (?:do|type|say)(?: here)?|what are my options|how (?:do (?:i|you)|to) "
        r"play(?: this)?(?: game)?",
        "help",
    ),
    (r"how does (?:this|it|the game|this game) work|what do i type", "help"),
    (r"(?:how (?:do|can) i|how to) (?:move|walk|travel|get around)(?: around)?", "help go"),
    (
        r"(?:how (?:do|can) i|how to) (?:pick|take|get) (?:up )?(?:things|stuff|items|something)(?: up)?",
        "help take",
    ),
    (r"(?:how (?:do|can) i|how to) (?:talk|speak|chat)(?: to (?:people|someone))?", "help say"),
    (r"(?:how (?:do|can) i|how to) (?:quit|exit|stop|log ?out)(?: the game| this)?", "help quit"),
    (r"(?:how (?:do|can) i|how to) save(?: the game| my game)?", "save"),
    (r"help (?:with|on|about|for) (.+)", r"help \1"),
    (r"q|log ?(?:out|off)|(?:quit|exit|leave|end) (?:the )?game", "quit"),
    (r"(?:start|begin|play|start (?:the )?game|new game)", "look"),
    (r"(?:where is|find|locate|look for|search for) (.+)", r"where \1"),
    (r"look around for (.+)", r"search for \1"),
    (r"(?:find|locate|look for|hunt for|seek) (.+)", r"search for \1"),
]  # fmt: skip
# What a resident could answer better, if one is here.
_ASKED_ALONE = [
    (rf"(?:is |are )?(?:there )?any ?(?:one|body)(?: else)?(?: {_HERE}| home)?", "who here"),
    (r"(?:tell|show) me (?:where i am|what i see|about (?:this|the) (?:place|room))", "look"),
    (r"what (?:is (?:going on|happening)|can i (?:take|get|pick up|examine|look at|use))(?: here)?", "look"),
    (r"where (?:does|do) .+ (?:go|lead)(?: to)?", "exits"),
    (r"what (?:is|lies) (?:to the )?(north|south|east|west|up|down)(?:stairs| of here| there)?", r"look \1"),
    (r"(?:what|how|where) .*\b(?:i|we|to) (?:do|start|begin)(?: first| here| next| now)?", "hint"),
    (r"who (?:else )?(?:is|lives|works) (?:in|at|here).*|where is every ?(?:one|body)", "who"),
    (r"(?:what|who) (?:is|are) (?:in|on|inside) (.+)|what does (.+) (?:say|look like)", r"look \1\2"),
    (r"(?:what|who) (?:is|are) (.+)|tell me (?:more )?about (.+)", r"look \1\2"),
    (r"where (?:is|are) (.+)|is there (.+?)(?: here)?", r"search for \1\2"),
    (r"how (?:do|can) i get to (.+)", r"search for \1"),
]  # fmt: skip
# These read a line whose verb is a plain one already.
_DONE = [
    (rf"(?:look|examine) (?:(?:at|around|round|about|over) )?(?:{_PLACE}|around|everything|all)", "look"),
    (r"look (?:around|round|about)(?: me| here)?", "look"),
    (r"(?:look|examine) (?:at )?(?:my ?self|my (?:body|clothes|face|hands))", "look me"),
    (
        r"look (?:out(?:side)?(?: of)?|around|over|upon|on|towards?|up at|down at|up|down|across|to "
        r"the) (.+)",
        r"look \1",
    ),
    (r"examine (?:at|in|inside|on|under|behind) (.+)", r"examine \1"),
    (r"look (?:(?:at|to|towards) )?(?:the )?(up|down)(?:stairs|wards?)", r"look \1"),
    (r"look (?:at )?(?:the )?(?:up|down|out|outside|left|right|ahead|ceiling|sky|walls?)", "look"),
    (r"search (?:under|behind|inside|through|in) (.+)", r"search \1"),
    (r"(take|drop|put|give) (all|everything) ((?:from|in|to|on) .+?) ((?:except|but) .+)", r"\1 \2 \4 \3"),
    (r"take (.+?) (?:in|on|inside|off of|from inside|out from) (.+)", r"take \1 from \2"),
    (r"take (.+?) (?:from|on|in|off|off of|under) .+|take (.+?) (?:with me|along|back)", r"take \1\2"),
    (r"take (?:into|in|on|onto|aboard|inside) (.+)", r"go \1"),
    (r"take (out|in|inside|outside|back|down)(?: of (?:here|.+))?|take to (.+)", r"go \1\2"),
    (r"take (?:the )?(.*(?:stairs|steps|ladder|path|road|door|exit|gate).*)", r"go \1"),
    (
        r"(?:put|drop|throw) (.+?) (?:down )?(?:(?:on|onto|to) (?:the )?(?:floor|ground)|here|away)",
        r"drop \1",
    ),
    (
        r"(?:drop|throw) (.+?) (?:in|into|inside|on|onto) (.+)|put (.+?) back (?:in|on) (.+)",
        r"put \1\3 in \2\4",
    ),
    (r"throw (.+?) to (.+)", r"give \1 to \2"),
    (r"(?:throw|leave) (.+)", r"drop \1"),
    (r"(?:put|take) (.+?) (?:up )?(?:to|against) (?:my|your|the) ear", r"listen to \1"),
    (r"(?:turn on|switch on|start|play with) (.+)|(?:turn|switch) (.+) on", r"use \1\2"),
    (r"shake (.+?)(?:['’]s)? hand", r"handshake \1"),
    (r"stop following(.*)", r"unfollow\1"),
    (r"write my name", "write"),
    (r'say ["“](.+)["”]', r"say \1"),
    (r"remove (.+)", r"take \1"),
    (r"(give|show) (.+?) back to (.+)", r"\1 \2 to \3"),
    (r"(open|unlock|lock) (.+?) using (.+)", r"\1 \2 with \3"),
    (r"open (.*\b(?:letter|book|note|journal|diary|log|scroll|map|newspaper))", r"read \1"),
    (r"(?:read|open) (?:from|through|in) (.+)", r"read \1"),
    (r"(?:climb|jump|move|turn) ((?:up|down|out|in|into|back|to|through|north|south|east|west).*)", r"go \1"),
    (r"(?:climb|move) (.+)", r"go \1"),
    (r"climb|ascend(?: .+)?|upstairs", "go up"),
    (r"descend(?: .+)?|downstairs", "go down"),
    (r"(?:enter|board|come in|come into) (.+)", r"go into \1"),
    (r"(?:cross|follow) (.+)", r"go along \1"),
    (r"enter|inside|come in", "go in"),
    (rf"(?:leave|exit|depart|escape|flee)(?: here| {_PLACE}| (?:the |this )?{_BUILDING})?|outside", "go out"),
    (r"(?:leave|exit) (?:by |through |via |to |for )?(.+)", r"go \1"),
    (r"back|b|return|retreat|turn back|come back|turn around|backtrack", "go back"),
    (r"(?:return|back|come back|come) (to .+)|(to .+)", r"go \1\2"),
    (r"(forwards?|ahead|onwards?|keep going|keep walking|(?:north|south)[ -](?:east|west))", r"go \1"),
    (rf"((?:look|examine|read|open|search|take) (?:at )?.+?) (?:{_WHEREABOUTS}) .+", r"\1"),
    (r"shout (?:to |at |for )?(.+)", r"say \1"),
    (r"(?:reply|answer|respond|exclaim|state)(?: with)? (.+)", r"say \1"),
]  # fmt: skip
_TO_THE_ONE_HERE = [
    (r"talk(?: to| with)?", "talk to {}"),
    (r"(ask|tell|talk) ((?:about|for) .+)", r"\1 {} \2"),
    (r"ask ((?:who|what|where|when|why|how|if|whether) .+)", r"ask {} \1"),
    (r"give (.+) for .+", r"give \1 to {}"),
    (r"(give|show) ((?:(?! to ).)+)", r"\1 \2 to {}"),
]  # fmt: skip
_LIGHT_VERB = re.compile(
    r"(?i)(?:take|have|do|give) an? (?:\w+ )??(\w+)(?: (?:of|from|out of)\b|(?= at| around| in| on)|$)(.*)"
)
_NOUNS_OF_VERBS = {"seat": "sit", "bite": "eat", "chat": "talk", "break": "rest", "breath": "smell"}
_GIVING_A_VERB = re.compile(r"(?i)give (.+) an? (?:\w+ )?(\w+)")


def tidied(body: str) -> str:
    """Give the line without what only makes it polite, or a sentence."""
    text = " ".join(body.split()).lstrip("/!>").strip("*`_()[]<> ").rstrip(".!?。…, ")
    text = re.sub(r"^(\w+)[:,] ", r"\1 ", text)
    text = _LEAD_IN.sub("", f"{text} ").strip()
    # What is to be said or kept stays whole.
    return _ending_as(body, text) if _WITH_WORDS.match(text) else _TAIL.sub("", text)


def _ending_as(body: str, text: str) -> str:
    return text + body[len(body.rstrip(".!?。…")) :]


def _without_manner(text: str) -> str:
    def drop(found: re.Match[str]) -> str:
        word = found[1].lower()
        return "" if lexicon.classes(word) == {"adv"} or word in ("closer", "harder") else found[0]

    return _MANNER.sub(drop, text).strip()


def _rewritten(table: list[tuple[str, str]], text: str) -> Iterator[str]:
    for pattern, plain in table:
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            yield found.expand(plain)


def _with_plain_verb(actor: WorldObject, text: str) -> Iterator[str]:
    """Read `picks up the cup`, `take a look` and `give the rope a pull` by the verbs that they stand for."""
    vocabulary = vocabulary_of(actor.world)
    verb, _, rest = text.partition(" ")
    is_under_way = verb.lower().endswith("ing") and not re.match(r"(?i)for\b|forward to", rest)
    lemmas = lexicon.lemmas(verb.lower()) if is_under_way or lexicon.is_third_person(verb.lower()) else []
    wordings = [text, *(f"{lemma} {rest}".strip() for lemma in lemmas if lemma in vocabulary.by_wording)]
    if light := _LIGHT_VERB.fullmatch(text):
        wordings.append(f"{_NOUNS_OF_VERBS.get(light[1].lower(), light[1])}{light[2]}")
    if giving := _GIVING_A_VERB.fullmatch(text):
        wordings.append(f"{giving[2]} {giving[1]}")
    if purpose := re.fullmatch(r"(?i)use (.+?) to (\w+ .+)", text):
        wordings.insert(0, f"{purpose[2]} with {purpose[1]}")
    for wording in wordings:
        if wording is not text:
            yield wording
        if read := vocabulary.read(wording):
            yield f"{read[0].name} {read[1]}".strip()


def questions(actor: WorldObject, body: str) -> list[str]:
    """Give the commands that answer a question which is put to the world, and not to anyone in it."""
    whole = " ".join(plain_marks(body).split()).rstrip(".!?, ")
    for pattern, spelt_out in _CONTRACTIONS:
        whole = pattern.sub(spelt_out, whole)
    text = tidied(body)
    for pattern, spelt_out in _CONTRACTIONS:
        text = pattern.sub(spelt_out, text)
    table = _ASKED if company(actor) else _ASKED + _ASKED_ALONE
    wordings = [whole, text, _ASKING.sub("", text)]
    if not company(actor) and body.endswith("?") and is_set_phrase(body):  # As in `Hello, where am I?`
        wordings.append(re.split(r"[.,!] ", whole)[-1])
    return list(dict.fromkeys(plain for wording in wordings for plain in _rewritten(table, wording)))


def forms(actor: WorldObject, body: str) -> list[str]:
    """Give the lines to try in place of this one, which is itself among them if it needs no tidying."""
    others = company(actor)
    text = tidied(body if others else _ASKING.sub("", tidied(body)))
    text = text if _WITH_WORDS.match(text) else _without_manner(text) or text
    if not text:
        return []
    wordings = list(dict.fromkeys([text, *_with_plain_verb(actor, text)]))
    table = _DONE
    if len(others) == 1:
        table = _DONE + [(pattern, plain.format(f"#{others[0].id}")) for pattern, plain in _TO_THE_ONE_HERE]
    rewritten = [plain for wording in wordings for plain in _rewritten(table, wording)]
    leaving = re.fullmatch(r"(?i)(?:leave|exit) (.+)", text)
    if leaving and actor.room and best_matches(leaving[1], [actor.room], exact=True):
        rewritten.insert(0, "go out")
    quoted_first = sorted([*wordings, *rewritten], key=lambda form: bool(re.match(r'(?i)say ["“]', form)))
    return list(dict.fromkeys([*questions(actor, body), *quoted_first]))
