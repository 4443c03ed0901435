"""The keys of shovels, faces and dumps."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from haulwise.contract.about import About, Label, key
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

    place: str | None = key(
        "Where it is on the routes or roads. Left empty, it is the place with its own name.", None, refers=True
    )
    material: str = key("What is dug.", "ore", usual=True)
    grades: dict[str, Amount] = key(
        "The grades of what is dug, in any units.",
        dict,
        sheet="{} grades",
        by=(Label("Element"),),
        each="Grade",
        unit="any unit",
    )
    dumps: Shares = key(
        "The only dumps that its loads may go to. With shares, they are also the static plan.",
        dict,
        sheet="{} destinations",
        by=("Dump",),
        bare=Names,
        refers=True,
        each="Loads",
        unit="share",
    )
    materials: dict[str, Shares] = key(
        "What the loads to a dump are, where that is not the usual material.",
        dict,
        sheet="{} materials",
        by=("Dump", Label("Material")),
        each="Loads",
        unit="share",
    )
    rehandle: Chance = key("The share of its tonnes that come from a stockpile, from 0 to 1.", 0, unit="share")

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
    face: str = key("Where it digs.", refers=True)
    start: Minutes = key("When it goes there, from the start of the run.", 0, unit="min", usual=True)
    move: Minutes = key("How long it then stands still.", 0, unit="min", usual=True)


def _for_each_fleet(given: Any) -> Any:
    by_fleet = isinstance(given, dict) and not given.keys() & {"mean", "cv", "shape"}
    return given if by_fleet else {EVERY_FLEET: given}


def _postings(given: Any) -> Any:
    return [shorthand(each, "face") for each in (given if isinstance(given, list) else [given])]


class Shovel(Ore, Machine):
    model: Annotated[str, BeforeValidator(lambda given: library_name(given, LOADERS))] | None = key(
        "A loader of the library, which sets its bucket, pass time and spot.", None, choices=tuple(LOADERS), usual=True
    )
    spot: Duration = key("The time for a truck to back in.", NO_TIME, usual=True)
    wait: Duration = key("The time that a truck waits in position before loading begins.", NO_TIME)
    load: Annotated[dict[str, Duration], BeforeValidator(_for_each_fleet)] = key(
        "The time to load a truck.",
        dict,
        sheet="Loading by fleet",
        by=("Fleet",),
        bare=Duration,
        each="Load",
        usual=True,
    )
    dig_rate: Positive | None = key(
        "How fast it loads while a truck is there. Give this or a time to load.", None, unit="t/h"
    )
    bucket: Positive | None = key(
        "The tonnes in one pass. Give this with a pass time, in place of a time to load.", None, unit="t"
    )
    pass_time: Duration | None = key("The time for one pass of the bucket.", None)
    fleets: Names | None = key("The fleets that it can load. Left empty, it loads them all.", None, refers=True)
    site: str | None = key("Shovels on one site share the trucks that arrive.", None)
    faces: Annotated[list[PostingKeys], BeforeValidator(_postings)] = key(
        "The face that it digs, or its moves from face to face.",
        list,
        sheet="Shovel moves",
        bare=str,
        title="Face",
        refers=True,
    )
    planned_trucks: Annotated[dict[str, Amount], BeforeValidator(_for_each_fleet)] = key(
        "How many trucks the static plan locks to it.",
        dict,
        sheet="Planned trucks by fleet",
        by=("Fleet",),
        bare=Amount,
        each="Planned",
        unit="trucks",
    )
    planned_share: Amount | None = key("Its weight among all loads in the static plan.", None, unit="share")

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
    window: Period = key("The time over which the feed's grades are averaged.", 60, unit="min")
    grades: dict[str, Window] = key(
        "The lowest and highest mean grade of a dump's feed.",
        sheet="Blend limits",
        by=(Label("Element"),),
        parts=(About("Of the mean grade.", "any unit", "Lowest"), About("Likewise.", "any unit", "Highest")),
        min_length=1,
    )


class Dump(Keys):
    place: str | None = key(
        "Where it is on the routes or roads. Left empty, it is the place with its own name.", None, refers=True
    )
    bays: int = key("How many can tip at once.", 1, unit="trucks", usual=True, ge=1, le=MAX_TRUCKS)
    spot: Duration = key("The time for a truck to back in.", NO_TIME, usual=True)
    wait: Duration = key("The time that a truck waits in position before tipping begins.", NO_TIME)
    dump: Duration = key(
        "The time to tip a load. It can be left empty for trucks of the library.", title="Tipping", usual=True
    )
    accepts: Names | None = key("The materials that it takes. Left empty, it takes them all.", None, usual=True)
    rate: Positive | None = key("The most that a crusher can take.", None, unit="t/h", usual=True)
    pocket: Amount = key("How much may still be uncrushed when the next truck tips.", 0, unit="t")
    blend: Blend | None = key("", None)
    blockage: Recurring | None = key("Blockages.", None)
