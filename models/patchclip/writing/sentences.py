"""Sentences that an author wrote inside a change, recast and shortened into subjects."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from models.changes.diff import FileChange
from models.changes.prose import Note
from models.files import Role
from models.patchclip.lexicon import VERBS, base_form, is_imperative
from models.patchclip.messages import Subject, subject_of
from models.patchclip.reading import Reading
from models.patchclip.writing.truth import is_whole

MAX_NOTES = 6
OVERRUN = 15  # characters, for a changelog entry that cannot be cut to fit
MIN_WORDS = 4  # of a sentence that was cut short
_FINITE = re.compile(r" (is|are|was|were|has|have|does|do|can|will|should|now|no longer|works)\b")
_CLAUSE = re.compile(
    r",? (when(ever)?|where|while|if|unless|until|because|since|so|which|that|but|even"
    r"|as(?= (it|they|the|this|required) ))\b"
)
_PHRASE = re.compile(
    r"[;:] |, (?![^,]{1,25},? (and|or) |and |or )"
    r"| (--?|\(|(instead|rather|by|during|after|before|without|via|using|following)\b)"
)
_AIM = re.compile(r" (?:and|to) (\w+) (?=\w)")
_PLACE = re.compile(r" (in|for|on|with|from) ")
_SAYS_NOTHING = re.compile(r"(?i)\b(an?|the) (issue|bug|regression|problem|case)( in( \S+){1,3})?$")
# Each rewrites a whole sentence, and the first that matches applies.
_TEST_FORMS = [
    (r"(should )?(also |still )?works? (correctly )?(when|if) (.+)", r"handle the case where \5"),
    (r"(should )?(also |still )?works? (correctly )?(with|for|on) (.+)", r"handle \5"),
    (r"(should )?(also |still )?works? (.+)", r""),
    (r"with (.+)", r"handle \1"),
    (r".*\b(when|if) (has|is) .*", r""),
    (r"no (.+)", r"avoid \1"),
    (r"can (be .*)", r""),
    (r"can (\w+ .+)", r"make it possible to \1"),
    (r"(should|is|are|has|have|when|if|in|on|for|and) .*", r""),
]


class Sentence(NamedTuple):
    text: str
    source: str


def sentences(reading: Reading, room: int) -> Iterator[Sentence]:
    """Each note that can stand as a subject, cut to `room` characters."""
    change = reading.change
    logs = [file for file in change.files if file.role == Role.CHANGELOG]
    for note in reading.notes[:MAX_NOTES]:
        if note.role == Role.CHANGELOG:
            if change.main[0].role == Role.CHANGELOG or not _is_new_entry(note, logs):
                continue
            sentence = _entry(_plain(note.text))
        elif note.role == Role.TEST:
            is_quoted = any(f"({mark}{note.text[:15]}" in change.text for mark in "'\"`")
            tests_code = any(file.role == Role.SOURCE for file in change.main)
            sentence = _test_title(_plain(note.text)) if is_quoted and tests_code else None
        else:
            sentence = _comment(note.text) if _explains_edit(note, change.main) else None
        most = room + OVERRUN * (note.role == Role.CHANGELOG)
        if sentence and (text := shortened(sentence.text, room) or shortened(sentence.text, most)):
            yield Sentence(text, sentence.source)


def as_order(sentence: str) -> str:
    """`Fixed a crash` gives `fix a crash`. Empty if it does not open with a verb."""
    sentence = re.sub(r"(?i)^((it|we|also|now|should(?!n| not))\b,? )+", "", sentence)
    sentence = re.sub(r"(?i)^(should|does|must|will)( not|n't) ", "do not ", sentence)
    if is_imperative(sentence):
        return sentence
    if found := re.fullmatch(r"(?i)(\w+ly )?(\w+) (.+)", sentence):
        adverb, verb, rest = found.groups("")
        is_noun = verb.endswith("s") and re.match(r"(to|for|in|can|now|will|that|\w+ed)\b", rest)
        is_noun = is_noun or re.search(r" (now|no longer) ", _CLAUSE.split(rest)[0])
        if base_form(verb) and not is_noun and is_imperative(f"{base_form(verb)} {rest}"):
            return f"{adverb}{base_form(verb)} {rest}"
    return ""


def shortened(sentence: str, room: int) -> str:
    """The longest start that fits and ends where a clause does, or else a phrase. Or nothing."""
    if len(sentence) > room:
        sentence = re.sub(r" \([^()]*\)(?=\W|$)", "", sentence)
    clauses = [m.start() for m in _CLAUSE.finditer(sentence) if m.start() > 10]
    main = sentence[: clauses[0]] if clauses else sentence
    is_order = is_imperative(sentence)
    verb = None if is_order else _FINITE.search(sentence)
    least = MIN_WORDS + (len(sentence[: verb.start()].split()) if verb else 0)
    strong = {m.start() for m in _PHRASE.finditer(main)} | {len(main)}
    strong |= {end for start, end in pairwise(clauses) if sentence[start:end].count(" ") > 4}
    strong |= {m.start() for m in re.finditer(r"[,;] (?=[a-z]+ing |which|so )| -- | \(", sentence)}
    strong |= {m.start() for m in _AIM.finditer(main) if m[1] in VERBS}
    weak = {m.start() for m in _PLACE.finditer(main) if main[: m.start()].count(" ") > least}
    for end in [len(sentence), *sorted(strong, reverse=True), *sorted(weak, reverse=True)]:
        start = sentence[:end]
        if end == len(sentence) or (len(start.split()) >= least and _can_end(start)):
            for text in (start, re.sub(r"(?<= )(an?|the) (?!few|lot|number)", "", start)):
                if len(text) <= room:
                    return text
    return ""


def _can_end(start: str) -> bool:
    *_, before, last = start.split()
    wants_more = before in ("to", "and", "or") and last in VERBS
    if opened := re.match(r"(?i)(ensure|make sure|document|check) that (.*)", start):
        wants_more |= not re.search(rf"{_FINITE.pattern}| [a-z]+s ", opened[2])  # its own verb
    return not wants_more and is_whole(start) and not _SAYS_NOTHING.search(start)


def _plain(text: str) -> str:
    text = re.sub(r"\|(\S+?)\|", r"\1", text.partition(" • ")[0])
    text = re.sub(r"\bw/o\b", "without", subject_of(text)).replace("w/ ", "with ")
    return re.sub(r" (-- .*|\(\d*\))$", "", text)


def _is_new_entry(note: Note, logs: list[FileChange]) -> bool:
    """As opposed to an old one that was edited, or moved."""
    old = set(re.findall(r"\w+", " ".join(line for file in logs for line in file.removed)))
    new = set(re.findall(r"\w+", note.text))
    return len(new & old) < 0.6 * len(new)


def _entry(text: str) -> Sentence | None:
    text = re.sub(r"^(When|If|To|For|As) [^,]*, ", "", Subject.split(text).summary)
    text = re.sub(r"(?i)^(this (change|release|patch) )", "", text)
    text = re.sub(r"^New (?=\S+ (option|flag|setting|function|method|class))", "Add ", text)
    if order := as_order(text):
        return Sentence(order, "news")
    passive = re.fullmatch(
        r"(.+?) (?:(?:is|are) now|was|were|ha(?:s|ve) been) (?:\w+ly )?(\w+ed)\b(.*)", text
    )
    if passive and base_form(passive[2]) and not (passive[3] and _CLAUSE.search(passive[1])):
        thing = re.sub(r"^[A-Z](?=[a-z]*\b)", lambda first: first[0].lower(), passive[1])
        return Sentence(f"{base_form(passive[2])} {thing}{passive[3]}", "news")
    if re.search(r" (now|no longer) |^(Better|Improvements?) ", text):
        return Sentence(text, "news")
    return None


def _test_title(title: str) -> Sentence | None:
    title = re.sub(r"^(\S+): (\w+ .+)", r"\2 in \1", title)
    title = title.replace(" (", " ").removesuffix(")") if re.match(r"\w+ \(", title) else title
    if not re.search(r"^\w+ed |^\w+ with |\bworks?\b| (when|if) (has|is) ", title) and (
        order := as_order(title)
    ):
        return Sentence(order, "test")
    for pattern, form in _TEST_FORMS:
        if found := re.fullmatch(pattern, title, re.IGNORECASE):
            return Sentence(found.expand(form), "case") if form else None
    if " should " in title:
        return Sentence(title, "test")
    if _FINITE.search(_CLAUSE.split(title)[0]):
        return Sentence(f"ensure {title}", "test")
    is_phrase = not any(word.endswith("s") and base_form(word) for word in title.split()[:-1])
    return Sentence(f"handle {title}", "case") if is_phrase and title.count(" ") > 1 else None


def _explains_edit(note: Note, files: list[FileChange]) -> bool:
    """A remark in a source file. Documentation tells what the code does, and not what changed."""
    opening = note.text.split()[0]
    lines = (line for file in files if file.role == Role.SOURCE for line in file.added)
    return any(opening in line and re.match(r'\s*(//|#|--|"|/\*) ', line) for line in lines)


def _comment(text: str) -> Sentence | None:
    dated = re.match(r"(?:\w+[ /.-]){0,2}\d{4}\b[^:(]{0,40}[:(] *([^)]+)", text)  # a file's own log
    text = _plain(dated[1] if dated else text)
    if dated and (order := as_order(text)):
        return Sentence(order, "news")
    return Sentence(text, "comment") if is_imperative(text) else None
