"""Why a description does not match its change, in words that a reader can check against the diff.

Some faults are proof enough alone. The rest only explain a score that is already too low.
"""

import re
from collections import defaultdict

from models.changes.diff import FileChange, Kind, Status
from models.changes.outline import short_name
from models.files import Role
from models.patchclip.lexicon import is_english, looks_foreign
from models.patchclip.messages import (
    CODE_NAME,
    ROUTINE,
    STEP,
    Subject,
    code_span,
    impersonal,
    listing,
)
from models.patchclip.messages import words as words_of
from models.patchclip.precedents import GENERIC
from models.patchclip.reading import Reading
from models.text import WORD, terms, word_terms

EMPTY = "The diff is empty, so none of the work that it describes is there."
PLACEHOLDER = "It is placeholder text: {text}."
NOT_ADDED = "It says that {name} is added, but the change only removes it."
NOT_REMOVED = "It says that {name} is removed, but the change only adds it."
ONLY_DELETES = "It speaks of adding, but the change only deletes {files}."
ONLY_CREATES = "It speaks of removing, but the change only creates {files}."
ABSENT = "It says that {name} is {done}, but that is in none of the changed files."
NO_TESTS = "It says that tests are added, but no test is changed."
UNSUPPORTED = "It mentions {names}, which the diff does not touch."
UNMENTIONED = "It says nothing of {name} ({size:,} of {total:,} changed lines)."

TELLING = -0.5  # evidence: a word whose absence from the diff counts this much is worth naming
LARGE_LINES, LARGE_SHARE = 60, 0.6

_PLACEHOLDER = re.compile(
    r"(?i)\W*(|wip|todo|tbd|tbc|fixme|x{3,}|asdf\w*|qwerty|foo|blah( blah)*|untitled|placeholder"
    r"( \w+)?|no description( provided)?|lorem ipsum.*|((your|pr|commit|pull request) )*(title"
    r"|description|message|summary)( (goes )?here)?|(todo|tbd)\W+(add|write|fill in|fill out)( an?"
    r"| the)? (description|title|message|summary).*|(please )?(describe|enter|insert|summari[sz]e)"
    r" (your|the) (changes?|pr|title|description)( here)?)\W*"
)
_NO_WORK = re.compile(r"(?i)\b(empty|trigger|re-?run|retrigger|ci|no(-op| changes?)|initial)\b")
_ADDS = r"add(?:s|ed)?|introduce[sd]?|implement(?:s|ed)?|create[sd]?"
_REMOVES = r"remove[sd]?|delete[sd]?|drop(?:s|ped)?"
_TESTS = re.compile(
    r"(?i)((unit|regression|integration) )?tests?( cases?)?(\.?$| for | to | that )"
)
_TESTING = re.compile(r"(?i)test|spec|assert")
_REWORKS = re.compile(
    r"(?i)(?:simplify|refactor|rework|rewrite|inline|tidy(?: up)?|clean up) `?([\w.]+\w)[()`.]*"
)
_CLAIM = re.compile(
    rf"(?im)(?:^|[.;:] +)(?:(?:this (?:pr|commit|change|patch)|it|also|we|i) )*(?:({_ADDS})"
    rf"|{_REMOVES}) (?:(?:an?|the|new|unused) )*(\S+)(.*?)(?=[.;:] |$)"
)
# In a body, an order is as likely a step to follow, and "it creates" tells what the program does.
_REPORT = re.compile(
    r"(?i)\W*(also )?(this (pr|commit|change|patch) "
    r"|(add|introduce|implement|remove|drop)(s|p?e?d) )"
)
_ANOTHER_TIME = re.compile(
    r"(?i)\b(follow[- ]?ups?|later|future|to-?do|next (pr|step)s?|repro(duc\w+)?|previously)\b"
)


def proofs(reading: Reading, text: str) -> list[str]:
    """Faults that need no score. `text` is the author's own words, title first."""
    title = impersonal(text.partition("\n")[0])
    if ROUTINE.match(text):
        return []
    if not reading.change.files:
        return [] if _NO_WORK.search(title) or not text else [EMPTY]
    if text and all(map(_is_placeholder, text.split("\n"))):
        return [PLACEHOLDER.format(text=code_span(text.partition("\n")[0][:60]))]
    if not can_judge(reading, text):
        return []
    return [*false_claims(reading, text), *_untouched(reading, title), *_hidden_part(reading, text)]


def explanations(reading: Reading, text: str) -> list[str]:
    """For a low score. A description that names nothing absent is only short, and has none."""
    if ROUTINE.match(text) or not can_judge(reading, text):
        return []
    title, _, body = text.partition("\n")
    absent = _absent_words(reading, impersonal(title)) or _absent_words(reading, impersonal(body))
    if not absent:
        return []
    reasons = [UNSUPPORTED.format(names=listing([code_span(word) for word in absent[:3]]))]
    main = reading.change.main[0]
    if main.size and not _mentions(reading, text, [main]):
        reasons.append(_unmentioned(reading, main.path, [main]))
    return reasons


def can_judge(reading: Reading, text: str) -> bool:
    """Never from part of a change, from two words, or from a language that we cannot read."""
    if reading.change.unread or len(text.split()) < 3:
        return False
    plain = [w for w in WORD.findall(text) if len(w) > 3 and w[1:].islower() and "_" not in w]
    foreign = [word for word in plain if not is_english(word) and not _is_local(reading, word)]
    return len(foreign) <= 0.4 * len(plain) and not looks_foreign(text)


def false_claims(reading: Reading, text: str) -> list[str]:
    """Sentences that open with adding or removing something, held against the diff."""
    files, found = reading.change.files, []
    for claim in _CLAIM.finditer(text):
        adds, thing, rest = bool(claim[1]), claim[2], claim[3]
        name = re.split(r"[(<=]", thing.strip("`'\",."))[0]
        in_title = "\n" not in text[: claim.end()]
        if not in_title and not _reports_work(claim):
            continue
        named = bool(CODE_NAME.search(name) or thing.startswith("`")) and _is_head(rest)
        if named and re.fullmatch(r"[\w./:#-]{3,}", name):
            found += _false_of_name(reading, name, adds, in_title)
        elif adds and _TESTS.match(thing + rest) and not _TESTING.search(reading.change.text):
            found.append(NO_TESTS)
        only_undoes = {file.status for file in files} == {Status.DELETED if adds else Status.ADDED}
        if in_title and only_undoes and _is_head(rest) and any(_is_named(f, name) for f in files):
            paths = listing([code_span(file.path) for file in files])
            found = [(ONLY_DELETES if adds else ONLY_CREATES).format(files=paths)]
    return list(dict.fromkeys(found))[:3]


def _reports_work(claim: re.Match[str]) -> bool:
    """Whether a body's sentence tells what this change does, and is no step or plan."""
    line = claim.string[: claim.end()].rpartition("\n")[2]
    return bool(_REPORT.match(claim[0])) and STEP not in line and not _ANOTHER_TIME.search(line)


def _is_named(file: FileChange, name: str) -> bool:
    return name.lower() in (file.path.lower().lstrip("."), file.name.lower().lstrip("."))


def _may_hold(reading: Reading, name: str) -> bool:
    """A name is called absent only when everything that changed could be searched for it."""
    opaque = any(file.kind not in (Kind.TEXT, Kind.SYMLINK) for file in reading.change.files)
    return opaque or reading.surrounds(name) or name.lower() in reading.folded_hunks


def _is_placeholder(line: str) -> bool:
    return any(map(_PLACEHOLDER.fullmatch, (line, Subject.split(line).summary)))


def _untouched(reading: Reading, title: str) -> list[str]:
    """The title says that a declaration is reworked, and no changed file even names it."""
    claim = _REWORKS.fullmatch(Subject.split(title).summary)
    if claim and CODE_NAME.search(claim[1]) and not _may_hold(reading, short_name(claim[1])):
        return [ABSENT.format(name=code_span(claim[1]), done="changed")]
    return []


def _is_head(rest: str) -> bool:
    """In "add `Foo` support", what is added is not `Foo`."""
    heads = r"to|for|from|in|and|that|which|so|as|with|class|method|function|helper|option|module"
    return not rest.strip(" .") or bool(re.match(rf" ({heads})\b", rest))


def _false_of_name(reading: Reading, name: str, adds: bool, in_title: bool) -> list[str]:
    is_file = "/" in name or any(name == file.name for file in reading.change.files)
    last = name.rpartition("/")[2] if is_file else short_name(name.replace("#", ".")).lstrip("-")
    if not any(_may_hold(reading, form) for form in (last, last.removesuffix("s"))):
        if reading.terms.shown.issuperset(word_terms(last)[:-1] or [""]) and not adds:
            return []
        return [ABSENT.format(name=code_span(name), done="added" if adds else "removed")]
    came = any(_holds(f, last, f.after, Status.DELETED) for f in reading.change.main)
    went = any(_holds(f, last, f.before, Status.ADDED) for f in reading.change.main)
    if in_title and came != went and came != adds and _comes_or_goes(reading, last):
        return [(NOT_ADDED if adds else NOT_REMOVED).format(name=code_span(name))]
    return []


def _comes_or_goes(reading: Reading, name: str) -> bool:
    """As a declaration or a file. A mere mention, as in an ignore list, can mean the opposite."""
    declared = (n for o in reading.outlines.values() for n in (*o.added, *o.removed))
    files = (f for f in reading.change.main if f.status in (Status.ADDED, Status.DELETED))
    return name in map(short_name, declared) or any(_is_named(file, name) for file in files)


def _holds(file: FileChange, name: str, side: str, unless: Status) -> bool:
    return file.status != unless and name.lower() in f"{file.path} {side}".lower()


def _hidden_part(reading: Reading, text: str) -> list[str]:
    """Most of the change lies in source that the description ignores, while it names the rest."""
    folders: dict[str, list[FileChange]] = defaultdict(list)
    for file in reading.change.main:
        if file.role == Role.SOURCE:
            folders[file.folder].append(file)
    total = sum(file.size for file in reading.change.main)
    for folder, files in folders.items():
        if sum(file.size for file in files) < max(LARGE_LINES, LARGE_SHARE * total):
            continue
        rest = [file for file in reading.change.main if file.folder != folder]
        own = _told(reading, text, files)
        if len(_told(reading, text, rest) - own) >= 2 + 2 * len(own):
            name = files[0].path if len(files) == 1 or not folder else f"{folder}/"
            return [_unmentioned(reading, name, files if name.endswith("/") else files[:1])]
    return []


def _unmentioned(reading: Reading, name: str, files: list[FileChange]) -> str:
    size, total = (sum(file.size for file in group) for group in (files, reading.change.main))
    return UNMENTIONED.format(name=code_span(name), size=size, total=total)


def _mentions(reading: Reading, text: str, files: list[FileChange]) -> bool:
    return bool(_told(reading, text, files))


def _told(reading: Reading, text: str, files: list[FileChange]) -> set[str]:
    """The description's telling terms that these files' paths or changed lines hold."""
    held = " ".join(part for f in files for part in (f.path, *f.sections, *f.added, *f.removed))
    shared = set(terms(text)) & set(terms(" ".join(set(held.split()))))
    return {term for term in shared if reading.precedents.evidence(term, True) > 1.5}


def _absent_words(reading: Reading, line: str) -> list[str]:
    """The words of `line` that the diff lacks, the most telling first."""
    weights = {}
    subject = Subject.split(line)
    for word in words_of(f"{subject.scope} {subject.summary}"):
        own = terms(word)[-1:] if CODE_NAME.search(word) else terms(word)
        held = word.lower() in reading.folded_text or word.lower() in reading.folded_hunks
        if own and reading.terms.shown.isdisjoint(own) and not held:
            weight = min(reading.precedents.evidence(term, False) for term in own)
            if weight < TELLING and not GENERIC.issuperset(own):
                weights[word] = weight - bool(CODE_NAME.search(word))
    return sorted(weights, key=weights.__getitem__)


def _is_local(reading: Reading, word: str) -> bool:
    """A word of the project's own: its code has it."""
    known = reading.terms.shown, reading.precedents.shown
    return all(any(term in terms for terms in known) for term in word_terms(word))
