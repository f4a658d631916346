"""The type and the scope that the drafts, the nearest changes and the files' past agree on."""

from collections import defaultdict
from collections.abc import Sequence

from models.patchclip.messages import Subject
from models.patchclip.reading import Reading
from models.patchclip.writing.conventions import Conventions
from models.patchclip.writing.draft import Draft
from models.patchclip.writing.naming import Plain

NEIGHBOURS, FILE, FOLDER, STRUCTURE = 0.7, 0.5, 0.3, 0.3  # votes, where the drafts have one in all
# A true scope is never wrong, so a vote for none counts less: among types, and among areas.
NO_SCOPE, NO_AREA = 0.25, 0.35
# Where types are the rule, an area in their place tells a change's origin, as `upstream:` does.
INSTEAD_OF_TYPE = 0.6  # so it needs this share of all the votes
# Areas that name a kind of change, and so are true of that kind alone.
_KINDS = {"doc": "docs", "docs": "docs", "test": "test", "tests": "test", "testing": "test"}


def agreed_prefix(
    reading: Reading, plain: Plain, drafts: Sequence[Draft], conventions: Conventions
) -> str:
    change = reading.change
    votes = [(Subject.split(draft.text), 1 / len(drafts)) for draft in drafts]
    votes += [(Subject.split(near.subject), NEIGHBOURS * near.vote) for near in reading.neighbours]
    types, scopes = defaultdict[str, float](float), defaultdict[str, float](float, {"": 0})
    for subject, vote in votes:
        types[subject.type] += vote
        scopes[subject.scope] += vote
    for shares, weight in zip(conventions.scopes_of(change), (FILE, FOLDER), strict=False):
        for scope, share in shares.items():
            scopes[scope] += weight * share
    least = INSTEAD_OF_TYPE * sum(scopes.values())
    for area in conventions.areas if conventions.typed else ():
        if scopes[area] <= least:
            del scopes[area]
    is_certain = plain.exact or bool(plain.topic)  # the structure says which types are true
    scopes[""] *= (
        1 if plain.exact else NO_SCOPE if conventions.typed and not is_certain else NO_AREA
    )
    types[plain.types[0]] += STRUCTURE / 3 if is_certain else STRUCTURE
    ranked = sorted(plain.types if is_certain else list(types), key=lambda kind: -types[kind])
    fitting = (scope for scope in scopes if _KINDS.get(scope.lower(), "") in ("", plain.types[0]))
    real = (scope for scope in fitting if not scope or conventions.supports(scope, change))
    scope = max(real, key=scopes.__getitem__)
    return conventions.prefix([*ranked, *plain.types], scope)
