"""The keys of shovels, faces and dumps."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from haulwise.contract.schema import Keys
from haulwise.haulage.scenario.fleets import MAX_TRUCKS
from haulwise.haulage.scenario.library import LOADERS
from haulwise.haulage.scenario.machines import Machine, library_name
from haulwise.haulage.scenario.quantities import (
    NO_TIME,
    Amount,
    Chance,
    Duration,
    Minutes,
    Names,
    Period,
    Positive,
    Recurring,
    Window,
    shorthand,
)

EVERY_FLEET = "*"
LOADER_SPOT = 0.6  # minutes, for a shovel from the library


def _equal_shares(given: Any) -> Any:
    names = [given] if isinstance(given, str) else given
    return dict.fromkeys(names, 1) if isinstance(names, list) else given


Shares = Annotated[dict[str, Amount], BeforeValidator(_equal_shares)]


class Ore(Keys):
    """What is dug at one place, and where it may go."""

    place: str | None = None  # on the routes or roads; its own name unless given
    material: str = "ore"
    grades: dict[str, Amount] = Field(default_factory=dict)
    dumps: Shares = Field(default_factory=dict)  # the only dumps allowed, with the static plan's shares
    materials: dict[str, Shares] = Field(default_factory=dict)  # of its loads to each dump, where not `material`
    rehandle: Chance = 0  # the share of its tonnes that come from a stockpile

    @model_validator(mode="after")
    def _materials_have_dumps(self) -> Self:
        for dump, shares in self.materials.items():
            if dump not in self.dumps:
                raise ValueError(f"materials names {dump}, which is not among its dumps. Add it to dumps.")
            if not any(shares.values()):
                raise ValueError(f"materials.{dump} has no share above 0. Give it one.")
        return self

    def loads_by_material(self) -> dict[str, dict[str, float]]:
        """For each material, the share of all loads that is of it and goes to each dump."""
        weights = self.dumps if any(self.dumps.values()) else dict.fromkeys(self.dumps, 1.0)
        loads: dict[str, dict[str, float]] = {}
        for dump, weight in weights.items():
            shares = self.materials.get(dump, {self.material: 1.0})
            for material, share in shares.items():
                loads.setdefault(material, {})[dump] = weight / sum(weights.values()) * share / sum(shares.values())
        return {material: dumps for material, dumps in loads.items() if any(dumps.values())}


class PostingKeys(Keys):
    face: str
    start: Minutes = 0
    move: Minutes = 0  # how long the shovel then stands still


def _for_each_fleet(given: Any) -> Any:
    by_fleet = isinstance(given, dict) and not given.keys() & {"mean", "cv", "shape"}
    return given if by_fleet else {EVERY_FLEET: given}


def _postings(given: Any) -> Any:
    return [shorthand(each, "face") for each in (given if isinstance(given, list) else [given])]


class Shovel(Ore, Machine):
    model: Annotated[str, BeforeValidator(lambda given: library_name(given, LOADERS))] | None = None
    spot: Duration = NO_TIME
    wait: Duration = NO_TIME
    load: Annotated[dict[str, Duration], BeforeValidator(_for_each_fleet)] = Field(default_factory=dict)
    dig_rate: Positive | None = None  # t/h while loading
    bucket: Positive | None = None  # tonnes a pass
    pass_time: Duration | None = None
    fleets: Names | None = None  # that it can load; all unless given
    site: str | None = None  # shovels on one site share arriving trucks
    faces: Annotated[list[PostingKeys], BeforeValidator(_postings)] = Field(default_factory=list)
    planned_trucks: Annotated[dict[str, Amount], BeforeValidator(_for_each_fleet)] = Field(default_factory=dict)
    planned_share: Amount | None = None

    @model_validator(mode="before")
    @classmethod
    def _figures_of_its_model(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "model" not in given:
            return given
        loader = LOADERS[library_name(given["model"], LOADERS)]
        return {"bucket": loader.bucket, "pass_time": loader.pass_seconds / 60, "spot": LOADER_SPOT} | given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.bucket is None) != (self.pass_time is None):
            raise ValueError("bucket and pass_time go together. Give both.")
        if sum(map(bool, (self.load, self.dig_rate, self.bucket))) != 1:
            raise ValueError("give its model, or time its loading with one of load, dig_rate, or bucket and pass_time.")
        if self.faces and (own := self.model_fields_set & {"site", *Ore.model_fields}):
            raise ValueError(f"a shovel with faces cannot have its own {min(own)}. Give it under [faces].")
        if self.site and self.place:
            raise ValueError("a site is already a place. Remove site or place.")
        starts = [posting.start for posting in self.faces]
        if starts != sorted(set(starts)):
            raise ValueError("each of its faces needs a start later than the one before.")
        return self


class Blend(Keys):
    window: Period = 60  # over which the feed is averaged
    grades: dict[str, Window] = Field(min_length=1)  # element -> [lowest, highest]


class Dump(Keys):
    place: str | None = None
    bays: int = Field(1, ge=1, le=MAX_TRUCKS)
    spot: Duration = NO_TIME
    wait: Duration = NO_TIME
    dump: Duration
    accepts: Names | None = None  # materials; all unless given
    rate: Positive | None = None  # t/h that a crusher can take
    pocket: Amount = 0  # tonnes that may still be uncrushed when the next truck tips
    blend: Blend | None = None
    blockage: Recurring | None = None
