"""Makes what a model wrote fit to be spoken. Words are only ever taken away, never added."""

import re

from miniworld.language.retelling import i_as
from miniworld.language.words import has_ended, pattern_for, sentences
from miniworld.world.text import clean

_ASSISTANT = re.compile(
    r"\bas an? (?:ai|artificial|language model|assistant)\b|\b(?:language model|ai assistant|chatbot)\b"
    r"|\bI(?:['’]m| am) (?:just |only )?an? (?:ai|assistant|text-based)\b|\b(?:hugging ?face|openai)\b"
    r"|\bhow (?:can|may) I assist\b|\bI(?: cannot| can['’]t|['’]m unable to) (?:assist|comply|fulfil)",
    re.IGNORECASE,
)
# `*smiles warmly*` between sentences is acting. Stars anywhere else are emphasis or arithmetic, and stay.
_STAGE_DIRECTION = re.compile(r'(?:^|(?<=[.!?…"] ))\*[a-z]+(?:s|ing)\b[^*]*\*(?= [A-Z"“]|$)|^\([^)]*\)')
_SPLIT_CONTRACTION = re.compile(r"(?<=[A-Za-z]['’]) (?=(?:[mstd]|re|ve|ll)\b(?![-'’]))")
_SPEECH_ENDS = re.compile(
    r"\||\n\s*\n|\n[-*]{3}|\**\bBar:|(?i:\**\b(?:my )?private reason\b)|\n\W*(?i:reason):"
)
_TWO_WORD_JOINTS = "next to|close to|out of|instead of"
_JOINTS = (
    re.compile(r"[,;]| (?:and|but|so|because|before|while|when|as|by|without|which|until|or)\b"),
    re.compile(
        rf" (?:{_TWO_WORD_JOINTS}|that|who|with|in|on|at|for|from|about|behind|under|over|through|into|to)\b"
    ),
)
_CONJUNCTION = re.compile(r" (?:and|but|or) ")
_DANGLING = re.compile(
    r"(?:(?:^|[ ,]+)(?:a|an|the|and|or|but|to|of|in|on|at|for|with|about|from|by|as|if|that|so|is|are|was|has"
    r"|his|her|their|my|your|our|its|some|who|what|why|how|when|where|which|because|he|she|they|I|be"
    rf"|{_TWO_WORD_JOINTS}|(?:I|he|she|it|we|you|they|that|there|what|who)['’](?:[msd]|re|ve|ll)))+$"
)
_ABOUT_TO_SPEAK = re.compile(
    r",?(?: and| then| before| as s?he)+ (?:says?|asks?|repl\w+|saying|asking)[.,:]?$"
)
_UNFINISHED = re.compile(r"\b(?:if|whether|that|make|makes)(?: \S+){1,3}$")


def _with_whole_contractions(text: str) -> str:
    """Mends `I' m` and `it'S`, which a model writes if its server splits text unlike its training did."""
    return re.sub(r"(?<=[a-z]['’])S\b", "s", _SPLIT_CONTRACTION.sub("", text))


def _tidied(text: str) -> str:
    return _with_whole_contractions(" ".join(clean(text).split()))


def whole(text: str, cut_off: bool) -> str:
    """Drops the sentence, or at least the word, that a token cap broke."""
    if not cut_off or has_ended(text):
        return text
    *complete, broken = sentences(text) or [""]
    return " ".join(complete) or _trailing_off(broken)


def whole_sentences(written: str, cut_off: bool, most: int) -> str:
    """A model's first sentences, without repeats."""
    text = whole(_with_whole_contractions(clean(written)).strip(), cut_off)
    return " ".join(list(dict.fromkeys(sentences(text)))[:most])


def _trailing_off(broken: str) -> str:
    words = _DANGLING.sub("", broken.rpartition(" ")[0]).rstrip(",;:")
    return f"{words}…" if words else ""


def parted(reply: str) -> tuple[str, str, str]:
    """Part a reply into its speech, what ends that, and its reason, however that is set off."""
    reply = reply.strip()
    end = _SPEECH_ENDS.search(reply)
    text, mark, rest = (reply[: end.start()], end[0], reply[end.end() :]) if end else (reply, "", "")
    if (quotes := re.findall(r'["“]([^"“”]+)(?:["”]|$)', text)) and text[0] in '"“':
        # What stands between them is narration, as in `"No," I say, "never."`
        text = re.sub(r",$", ".", " ".join(quotes))
    return text, mark, _SPEECH_ENDS.sub("", rest).strip(" *:-")


def spoken(text: str, speaker: str, *, cut_off: bool = False, profile: str = "") -> str:
    """The words without a speaker's label, narration or an assistant's disclaimers; perhaps nothing."""
    text = _tidied(text)
    name = pattern_for([speaker], text)
    quoting = rf'(?:{name}|You|I) (?:says?|asks?|repl\w+|answers?)\b[^"“]{{0,40}}["“]([^"”]+)'
    titled = rf"{name}(?:, [^,]{{1,40}},)? says,? ['‘](.+)['’]\.?$"
    if narrated := re.match(quoting, text) or re.match(titled, text):
        text = narrated[1]
    text = re.sub(rf"^\**{name}\**:\**\s*", "", text)
    text = _STAGE_DIRECTION.sub("", text).strip()
    if quoted := re.fullmatch(r'["“]([^"“”]*)["”]?', text):
        text = quoted[1].strip()
    # A character who is written as a machine may say so.
    if _ASSISTANT.search(text) and not re.search(r"\b(?:AI|assistant|robot|language model)\b", profile):
        text = " ".join(sentence for sentence in sentences(text) if not _ASSISTANT.search(sentence))
    text = whole(" ".join(text.split()), cut_off)
    return text if re.search(r"\w", text) else ""


def last_whole_clause(text: str) -> str:
    """What is left of a sentence that was cut short, up to the last place where it could have ended."""
    words = text.rpartition(" ")[0]
    for joint in _JOINTS:
        ends = [found.start() for found in joint.finditer(words) if words.count(" ", 0, found.start()) >= 2]
        if ends:
            words = words[: ends[-1]]
            break
    kept = _DANGLING.sub("", words)
    # What comes before "and" is whole, whatever its last word: "who it is", "whom he talks to".
    if (conjunction := _CONJUNCTION.search(text, len(kept))) and conjunction.start() <= len(words):
        kept = words[: conjunction.start()]
    return kept.rstrip(",;:")


def reason(text: str, *, cut_off: bool = False) -> str:
    """A reason on one line. If a limit cut it, it ends where it could have, or else trails off."""
    text = _tidied(text).strip('"')
    if not cut_off:
        return text.rstrip(".,;: ")
    kept = last_whole_clause(text)
    ends_well = any(joint.match(text, len(kept)) for joint in _JOINTS) and not _UNFINISHED.search(kept)
    return kept if ends_well or not kept else _trailing_off(text)


def gesture(text: str, actor: str, *, cut_off: bool = False) -> str:
    """What follows the actor's name in an emote."""
    text = _tidied(text).strip('*"() ')
    text = re.sub(rf"^(?:{pattern_for([actor], text)}|She|He)\b:? *", "", text)
    if text.startswith("I "):
        text = i_as(actor, text).removeprefix(f"{actor} ")
    text = _ABOUT_TO_SPEAK.sub(".", whole(text, cut_off))
    text = _DANGLING.sub("", text.removesuffix(".")) + "." * text.endswith(".")
    return text[0].lower() + text[1:] if re.search(r"\w", text) else ""
