"""Chooses a subject among the decoder's drafts, the author's own sentences and the plain one.

The choice is by consensus: a candidate gains by its overlap with the drafts and with the subjects
of the most similar past changes, since what many of those share is most likely to be right.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from models.files import Role
from models.patchclip.lexicon import is_imperative
from models.patchclip.messages import ROUTINE, Subject, impersonal, overlap, subject_of
from models.patchclip.neural.sampling import Draft
from models.patchclip.precedents import GENERIC
from models.patchclip.reading import Reading
from models.patchclip.review import Context
from models.patchclip.writing.conventions import Conventions
from models.patchclip.writing.plain import Plain
from models.patchclip.writing.truth import is_true, is_whole, mended, reads_well
from models.text import terms

NO_SCOPE = 0.6  # a vote for no scope counts less: a true scope is never wrong
SAME_CHANGE = 0.35  # a past change must be this similar for its subject to be a candidate
GUESS = 0.4  # the least that a word costs if the diff lacks it, however common it is
VAGUE = ("fix", "improve", "update", "refactor", "change", "test", "handle")
# What a candidate gains by its source, and by each of its features.
MERIT = {
    "draft": 0.0,
    "plain": 0.14,
    "precedent": 0.0,
    "note": 0.12,
    "news": 0.25,
    "issue": 0.4,
    "commit": 0.6,
}
WEIGHTS = {
    "drafts": 1.0,
    "neighbours": 1.0,
    "notes": 0.3,
    "fluency": 0.05,
    "shown": 0.015,
    "unshown": -0.08,
    "bare": -0.12,
}


class Candidate(NamedTuple):
    subject: Subject
    source: str
    fluency: float = 0.0


def candidates(
    reading: Reading,
    plain: Plain,
    drafts: Sequence[Draft],
    conventions: Conventions,
    context: Context,
) -> list[Candidate]:
    """Those that are true, each with a prefix that the repository would use. One always is."""
    prefix = _agreed_prefix(reading, plain, drafts, conventions)
    found = {plain.summary: Candidate(Subject(prefix, plain.summary), "plain")}
    for text, source, fluency in _proposals(reading, drafts, context):
        by_author = source in ("commit", "issue", "news")
        own, summary = Subject.split(text)
        summary = Subject.split(summary).summary if source != "commit" else summary
        summary = summary if by_author else mended(summary, reading)
        keeps = own and source == "commit" and conventions.allows(Subject(own, ""))
        subject = Subject(own if keeps else prefix, summary)
        if (
            (summary not in found or by_author)
            and len(str(subject)) <= conventions.length
            and (source in ("commit", "issue") or is_whole(summary))
            and (by_author or reads_well(summary))
            and (source == "commit" or re.search(plain.topic, str(subject), re.IGNORECASE))
            and is_true(summary, reading, by_author)
        ):
            found[summary] = Candidate(subject, source, fluency)
    return list(found.values())


def features(reading: Reading, candidate: Candidate, drafts: Sequence[Draft]) -> dict[str, float]:
    text, summary = str(candidate.subject), candidate.subject.summary
    verb, _, rest = summary.partition(" ")
    specific = set(terms(rest)) - GENERIC
    unshown = specific - reading.terms.shown
    substance = specific.difference(terms(" ".join(reading.terms.paths)))
    return {
        "drafts": sum(overlap(text, draft.text) for draft in drafts) / max(len(drafts), 1),
        "neighbours": sum(near.vote * overlap(text, near.subject) for near in reading.neighbours),
        "notes": max((overlap(summary, note.text) for note in reading.notes[:4]), default=0),
        "fluency": candidate.fluency,
        "shown": reading.precedents.weight(specific & reading.terms.changed.keys(), is_shown=True),
        "unshown": sum(max(-reading.precedents.evidence(t, False), GUESS) for t in unshown),
        "bare": len(substance) < (3 if verb.lower() in VAGUE else 1),
    }


def merit(reading: Reading, candidate: Candidate, drafts: Sequence[Draft]) -> float:
    found = features(reading, candidate, drafts)
    return MERIT[candidate.source] + sum(WEIGHTS[name] * value for name, value in found.items())


def _proposals(
    reading: Reading, drafts: Sequence[Draft], context: Context
) -> Iterator[tuple[str, str, float]]:
    for draft in drafts:
        yield subject_of(draft.text), "draft", draft.fluency
    for similarity, subject, _ in reading.neighbours:
        if similarity >= SAME_CHANGE:
            yield subject, "precedent", 0
    for role, text in reading.notes[:6]:
        for clause in _openings(re.sub(r"^should (not )?", r"\1", subject_of(text))):
            yield (
                re.sub("^not ", "do not ", clause),
                "news" if role == Role.CHANGELOG else "note",
                0,
            )
    if issue := Subject.split(subject_of(context.issue_title)).summary:
        yield issue if is_imperative(issue) else f'Fix "{issue}"', "issue", 0
    for subject in context.commit_subjects[:20]:
        if len(subject.split()) > 2 and not ROUTINE.match(subject):
            yield impersonal(subject), "commit", 0


def _openings(sentence: str) -> list[str]:
    """The sentence, and each start of it that ends with a whole clause."""
    if re.match(r"(?i)(when|if|for|as|since|in) ", sentence):
        return [sentence]
    joints = re.finditer(
        r",? (when|so that|if|which|because|instead|rather|by|--?|\()|[,;] ", sentence
    )
    return [
        sentence,
        *(sentence[: m.start()] for m in joints if sentence[: m.start()].count(" ") > 3),
    ]


def _agreed_prefix(
    reading: Reading, plain: Plain, drafts: Sequence[Draft], conventions: Conventions
) -> str:
    """The type and the scope that the drafts and the nearest changes most agree on."""
    change = reading.change
    votes = [(Subject.split(draft.text), 1 / len(drafts)) for draft in drafts]
    votes += [(Subject.split(near.subject), near.vote) for near in reading.neighbours]
    types, scopes = defaultdict[str, float](float), defaultdict[str, float](float)
    for subject, vote in votes:
        types[subject.type] += vote
        scopes[subject.scope] += vote * (1 if subject.scope else NO_SCOPE)
    scopes[conventions.scope_for(change)] += 0.3
    types[plain.types[0]] += 0.3
    by_vote = sorted(types, key=types.__getitem__, reverse=True)
    scope = max(
        (scope for scope in scopes if not scope or conventions.supports(scope, change)),
        key=scopes.__getitem__,
    )
    return conventions.prefix(plain.types if plain.topic else [*by_vote, *plain.types], scope)
