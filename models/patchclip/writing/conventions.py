"""How a repository writes its subjects: prefixes, capitals, full stops, length and ticket keys."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from models.changes.diff import Change
from models.patchclip.messages import CODE_NAME, TICKET_KEY, TYPES, Subject
from models.patchclip.precedents import MAX_CHARACTERS, Precedent
from models.patchclip.writing.fluency import Pairs, pairs_in

RECENT = 500
FADING = 300  # a scope used this many changes ago counts a quarter
USUAL, OCCASIONAL = 0.4, 0.1  # shares of subjects
MIN_LENGTH, MAX_LENGTH = 72, 100

_TICKET = re.compile(rf"^(\[?)({TICKET_KEY})(\]?:? +)|( +[(\[]?)({TICKET_KEY})([)\]]?)$")


@dataclass(frozen=True)
class Conventions:
    typed: bool = False  # Conventional Commits are the rule
    types: frozenset[str] = frozenset()
    area_share: float = 0.0  # of subjects that open with an area
    areas: frozenset[str] = frozenset()  # the common ones, which stand without a type
    area_form: str = "{}: "
    capital: bool = True  # where there is no prefix
    capital_after_prefix: bool = False
    full_stop: bool = False
    length: int = 72
    ticket_form: str = ""  # with {key} and {subject}
    ticket_projects: frozenset[str] = frozenset()
    scopes: dict[str, dict[str, float]] = field(default_factory=dict)  # uses, by path and folder
    pairs: Pairs = frozenset()  # of words that have stood side by side

    @classmethod
    def learn(cls, past: Sequence[Precedent]) -> "Conventions":
        """From the newest changes, except for scopes and word pairs, which old ones still show."""
        if not past:
            return cls()
        every = [Subject.split(precedent.subject) for precedent in past]
        subjects, titles = every[:RECENT], [precedent.title for precedent in past[:RECENT]]
        scopes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for age, (precedent, subject) in enumerate(zip(past, every, strict=True)):
            for place in _places(precedent.paths[:2]):
                scopes[place][subject.scope] += (1 + age / FADING) ** -2
        types = Counter(subject.type for subject in subjects if subject.type)
        typed = types.total() > USUAL * len(subjects)
        areas = [s.prefix for s in subjects if s.prefix and not (typed and s.type)]
        lengths = sorted(len(str(subject)) for subject in subjects)
        tickets = [found for title in titles if (found := _TICKET.search(title))]
        forms = Counter(map(_ticket_form, tickets))
        return cls(
            typed=typed,
            types=frozenset(t for t, n in types.items() if n > 1 or t in TYPES.split()),
            area_share=len(areas) / len(subjects),
            areas=frozenset(
                Subject(area, "").scope
                for area, uses in Counter(areas).items()
                if uses >= OCCASIONAL * len(subjects)
            ),
            area_form="[{}] " if _mostly(areas, lambda area: area.startswith("[")) else "{}: ",
            capital=not _mostly([s.summary for s in subjects if not s.prefix], _is_lower),
            capital_after_prefix=_mostly([s.summary for s in subjects if s.prefix], _is_upper),
            full_stop=_mostly(titles, lambda title: title.endswith(".")),
            length=min(max(lengths[len(lengths) * 19 // 20], MIN_LENGTH), MAX_LENGTH),
            ticket_form=max(forms, key=forms.__getitem__) if len(tickets) > len(titles) / 4 else "",
            ticket_projects=frozenset((t[2] or t[5]).partition("-")[0] for t in tickets),
            scopes=dict(scopes),
            pairs=pairs_in(subject.summary for subject in every),
        )

    @property
    def has_prefixes(self) -> bool:
        return self.typed or self.area_share >= OCCASIONAL

    def allows(self, subject: Subject) -> bool:
        """Whether an author's own prefix is of a kind that this repository uses."""
        if self.typed and subject.type:
            return subject.type in self.types
        return self.area_share >= OCCASIONAL

    def prefix(self, types: Sequence[str], scope: str) -> str:
        """With the first of `types` that the repository uses, if it uses types."""
        if self.typed and scope not in self.areas:
            kind = next((kind for kind in types if kind in self.types), types[-1])
            return f"{kind}({scope}): " if scope and scope != kind else f"{kind}: "
        return self.area_form.format(scope) if scope and self.area_share >= OCCASIONAL else ""

    def scopes_of(self, change: Change) -> list[dict[str, float]]:
        """Each scope's share of the changes to the main file, and of those to its folder."""
        found = (self.scopes.get(place, {}) for place in _places([f.path for f in change.main[:1]]))
        return [{s: n / (sum(uses.values()) + 0.2) for s, n in uses.items()} for uses in found]

    def dress(self, subject: Subject, branch: str = "") -> str:
        summary = subject.summary.rstrip(". ")
        first = summary.partition(" ")[0]
        if first[1:].islower() and not CODE_NAME.search(first):
            capital = self.capital_after_prefix if subject.prefix else self.capital
            summary = (first[0].upper() if capital else first[0].lower()) + summary[1:]
        title = subject.prefix + summary + "." * self.full_stop
        for project, number in re.findall(r"([A-Z][A-Z\d]+)-(\d+)", branch.upper()):
            if self.ticket_form and project in self.ticket_projects:
                return self.ticket_form.format(key=f"{project}-{number}", subject=title)
        return title

    def supports(self, scope: str, change: Change) -> bool:
        """A scope is real if it was used before, and true if used here or named in the change."""
        paths = [file.path for file in change.main[:8]]
        for place in _places(paths):
            uses = self.scopes.get(place, {})
            least = USUAL if place.endswith("/") else OCCASIONAL
            if uses.get(scope, 0) > least * sum(uses.values()):
                return True
        text = " ".join(paths) if not self.typed else change.changed_text[:MAX_CHARACTERS]
        spelled = "[-_ ]?".join(map(re.escape, scope.split("-")))
        named = re.search(rf"(?i)(?<![a-z]){spelled}(?![a-z])", text)
        return bool(named) and any(scope in uses for uses in self.scopes.values())


def _places(paths: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*paths, *(path.rpartition("/")[0] + "/" for path in paths)]))


def _ticket_form(found: re.Match[str]) -> str:
    if found[2]:
        return f"{found[1]}{{key}}{found[3]}{{subject}}"
    return f"{{subject}}{found[4]}{{key}}{found[6]}"


def _mostly(texts: Sequence[str], holds: Callable[[str], bool]) -> bool:
    return sum(map(holds, texts)) > len(texts) / 2


def _is_lower(text: str) -> bool:
    return text[:1].islower()


def _is_upper(text: str) -> bool:
    return text[:1].isupper()
