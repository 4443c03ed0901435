"""What each column's heading claims that it is, and what has been settled so far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from haulwise.errors import suggest
from haulwise.fms.reading.columns.candidates import Candidate, headed
from haulwise.fms.reading.layouts import meanings
from haulwise.fms.reading.layouts.cycles import CYCLES
from haulwise.fms.reading.roles import PHASES, STAMPS
from haulwise.tables.columns import MINUTES, TONNES
from haulwise.tables.headings import fold, split_heading, stated_unit
from haulwise.tables.read import MissingColumns

MAPPED, HEADING, CONTENTS = "the mapping", "its heading", "its contents"
_KNOWN = {fold(name): (column, rank) for column in CYCLES for rank, name in enumerate(column.headings)}
_UNLISTED = 100  # the rank of a heading that is known only by its words
# A file that has these twice gives the one at the shovel first.
_SECOND_OF_TWO = {"queue": "dump_queue", "spot": "dump_spot", "wait": "dump_wait", "travel": "full"}


@dataclass
class Interpretation:
    """Which columns play each role. A phase may be the sum of several."""

    candidates: Sequence[Candidate]
    claims: dict[str, list[Candidate]]  # by role, the likeliest first
    chosen: dict[str, list[Candidate]] = field(default_factory=dict)
    basis: dict[Candidate, str] = field(default_factory=dict)
    mapped: set[str] = field(default_factory=set)  # the roles that the user has settled, if only to ignore them
    questions: dict[str, str] = field(default_factory=dict)  # by role, why its column is only a guess
    notes: list[str] = field(default_factory=list)
    empty_after: bool = False  # a row's empty travel is the trip back from its dump

    def choose(self, role: str, columns: Sequence[Candidate], basis: str) -> None:
        self.chosen[role] = list(columns)
        self.basis |= dict.fromkeys(columns, MAPPED if role in self.mapped else basis)
        if not columns:
            del self.chosen[role]

    def first(self, role: str) -> Candidate | None:
        return self.chosen[role][0] if role in self.chosen else None

    @property
    def spare(self) -> list[Candidate]:
        """The columns that have no role, and that their headings do not rule out."""
        used = {each for columns in self.chosen.values() for each in columns}
        free = (each for each in self.candidates if each not in used and each.distinct)
        return [each for each in free if not each.barred and not (each.kind == "number" and "height" in each.ideas)]


def read_headings(candidates: Sequence[Candidate], mapped: Mapping[str, Sequence[str]]) -> Interpretation:
    """Gives each role, but for the timestamps, to the column with the best claim."""
    roles = {column.name for column in CYCLES}
    named = {role: _named(candidates, headings) for role, headings in mapped.items() if role in roles}
    free = [each for each in candidates if not any(each in columns for columns in named.values())]
    ranked = defaultdict(list)
    for each in free:
        role, rank = _claim(each)
        if role and role not in named:
            # A heading counts for less where most of its cells are empty.
            ranked[role].append(((each.filled < 0.2, rank, each.position), each))
    claims = {role: [each for _, each in sorted(pairs, key=lambda pair: pair[0])] for role, pairs in ranked.items()}
    _tell_repeats_apart(claims, named)
    reading = Interpretation(candidates, claims | named, mapped=set(named))
    for role, columns in reading.claims.items():
        if role in roles and (role in named or role not in STAMPS):
            summed = role in PHASES and len(mapped.get(role, ())) > 1
            reading.choose(role, columns if summed else columns[:1], HEADING)
    return reading


def _named(candidates: Sequence[Candidate], headings: Sequence[str]) -> list[Candidate]:
    columns = []
    for heading in filter(None, headings):
        if not (meant := headed(candidates, heading)):
            advice = suggest(heading, [each.label for each in candidates])
            raise MissingColumns(
                f"{candidates[0].raw.where} has no column {heading}, which the mapping names. {advice}"
            )
        columns += meant if len(headings) == 1 else meant[:1]
    return columns


def known_role(candidate: Candidate) -> tuple[str, int]:
    """The role that a listed heading has, if the column holds the right kind of thing; and its rank in the list."""
    name = fold(split_heading(candidate.heading)[0])
    for key in (fold(candidate.heading), name, name.removesuffix(stated_unit(candidate.heading, MINUTES | TONNES))):
        if key in _KNOWN:
            column, rank = _KNOWN[key]
            fits = candidate.kind == column.kind or (column.kind == "text" and candidate.kind == "number")
            if fits or not candidate.distinct:
                return column.name, rank
    return "", 0


def _claim(candidate: Candidate) -> tuple[str, float]:
    """The role that its heading suggests, if any, and its rank among the claims to that role."""
    role, rank = known_role(candidate)
    if role or candidate.barred or not candidate.distinct or candidate.kind == "time":
        return role, rank
    ideas = candidate.ideas
    role = meanings.figure_meant(ideas) if candidate.kind == "number" else ""
    if role in ("loading", "dumping") and "time" not in ideas and candidate.holds_names and candidate.distinct < 30:
        role = ""  # loaders and dumps may go by numbers
    if not role and candidate.holds_names:
        role = meanings.name_meant(ideas)
    if role == "loading" and "time" not in ideas and stated_unit(candidate.heading, TONNES) in TONNES:
        role = "payload"
    # The plainest heading is the likeliest, and so has the lowest rank.
    rank = _UNLISTED + 10 * candidate.unknown_words + len(ideas - {"id", "time"})
    if "flat" in ideas:  # equivalent flat haul allows for gradients
        rank -= 5
    if role == "truck" and "truck" not in ideas:  # a bare "machine" could be a loader
        rank += 5
    return role, rank


def _tell_repeats_apart(claims: dict[str, list[Candidate]], named: Mapping[str, Sequence[Candidate]]) -> None:
    def lacks(role: str) -> bool:
        return role not in claims and role not in named

    for role, later in _SECOND_OF_TWO.items():
        columns = claims.get(role, [])
        if len(columns) > 1 and columns[0].ideas == columns[1].ideas and lacks(later):
            claims[later] = [columns.pop(1)]
            if role == "travel" and lacks("empty"):
                claims["empty"] = claims.pop("travel")
    for role, place in zip(("face", "dump"), claims.get("place", []), strict=False):
        if lacks(role):
            claims[role] = [place]
    for way in ("empty", "full"):
        distances = claims.get(f"{way}_distance", [])
        along_the_road = [each for each in distances if "flat" not in each.ideas]
        if distances and "flat" in distances[0].ideas and along_the_road and lacks(f"{way}_length"):
            claims[f"{way}_length"] = along_the_road
    # Where a system has no queue of its own, the wait for the shovel is the queue.
    for wait, queue in (("wait", "queue"), ("dump_wait", "dump_queue")):
        if wait in claims and lacks(queue) and not known_role(claims[wait][0])[0]:
            claims[queue] = claims.pop(wait)
    if "travel" in claims and lacks("empty") and not lacks("full"):
        claims["empty"] = claims.pop("travel")
