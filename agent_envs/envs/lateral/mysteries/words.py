"""Reduces a question to the words that carry its meaning."""

import re

#: Stands for the main character's name and pronouns.
HERO = "HERO"
NOT = "not"

_WORD = re.compile(r"\w+")
_LEAD_INS = (
    *("so", "then", "okay", "ok", "well", "and", "now", "next", "hmm", "finally", r"(?:for )?key point \d"),
    *("i think", "i guess", "i wonder (?:if|whether)", "my guess is", "let me guess", "(?:just )?to confirm"),
    *("is it (?:true|correct|the case|possible) that", "could it be that", "am i right that", "would you say"),
    "(?:can|could) you (?:tell me|confirm) (?:if|whether|that)",
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"['’]s\b|, (?:was|is|did|does)n['’]t (?:it|he|she)\W*$", ""),
        (r"n['’]t\b|\b(?:(?:anything )?other than|anything but)\b", f" {NOT}"),
        (rf"^(?:\W*(?:{'|'.join(_LEAD_INS)})\b)+", ""),
        (r"\b(?:belongs? (?:to|in)|falls? (?:into|under|in)|in) the (?:category(?: of)?|(.*) category)\b", r"\1"),
        (r"\b(?:kind|sort|type|piece|item|pair|one) of\b|\bby any chance\b|, (?:right|correct|then)\W*$", ""),
        (r"\b(could|might) (.*?)\bhave been\b", r"\1 \2"),
        (r"\b(?:at|on|into|inside(?= an? | the ))\b", "in"),
        (r"\bmember of (?:his|her) family\b", "relative"),
        (r"\bfor a living\b", "by profession"),
        (r"\b(?:has|had)\b", "have"),
    )
]
_FILLERS = frozenset(
    {"a", "an", "the", "some", "any", "something", "someone", "somebody", "somewhere", "that", "who", "which", "where"}
    | {"is", "was", "are", "were", "be", "do", "does", "did", "can", "could", "might", "would", "this"}
    | {"perhaps", "maybe", "possibly", "actually", "really", "probably", "specifically", "indeed"}
)
_IRREGULAR = {
    past: present
    for present, pasts in {
        "break": ("broke", "broken"),
        "bring": ("brought",),
        "buy": ("bought",),
        "catch": ("caught",),
        "come": ("came",),
        "dig": ("dug",),
        "drag": ("dragged",),
        "drive": ("drove", "driven"),
        "fall": ("fell",),
        "feed": ("fed",),
        "find": ("found",),
        "get": ("got",),
        "give": ("gave",),
        "go": ("went", "going"),
        "hang": ("hung",),
        "hide": ("hid",),
        "hold": ("held",),
        "know": ("knew",),
        "lead": ("led",),
        "leave": ("left",),
        "make": ("made",),
        "meet": ("met",),
        "pay": ("paid",),
        "rob": ("robbed",),
        "run": ("ran",),
        "sell": ("sold",),
        "send": ("sent",),
        "sleep": ("slept",),
        "spend": ("spent",),
        "steal": ("stole", "stolen"),
        "stop": ("stopped",),
        "take": ("took", "taken"),
        "use": ("used", "using"),
        "wake": ("woke", "woken"),
        "write": ("wrote", "written"),
    }.items()
    for past in pasts
}
_ENDING = re.compile(r"(?<=\w{3})(?:ed|ing|e)$")


def words_of(text: str) -> list[str]:
    """All the words, in lower case, with contractions and lead-ins undone."""
    text = text.lower()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _WORD.findall(text)


def nouns(words: list[str]) -> tuple[str, ...]:
    """The words that matter, without plural endings. Terms are compared in this form."""
    return tuple(word.removesuffix("s") for word in words if word not in _FILLERS)


def stems(words: tuple[str, ...]) -> tuple[str, ...]:
    """The result of `nouns` without tense. The rest of a question is compared in this form."""
    return tuple(_ENDING.sub("", _IRREGULAR.get(word, word)) for word in words)
