"""Gives every load its places: the face, the dump and its kind, and the dump before."""

from collections.abc import Mapping

import polars as pl

from haulwise.fms.reading.mapping import SiteMapping

_KINDS = {
    "crusher": r"crush|chanc|britad|gyrat|\brom.?bin|hopper",
    "stockpile": r"stock|\bstk|acopio|\brom\b",
    "waste": r"waste|botadero|esteril|\bwrd",
}


def name_places(cycles: pl.DataFrame, mapping: SiteMapping, kinds: Mapping[str, str]) -> tuple[pl.DataFrame, list[str]]:
    """Gives every load a face, a dump with its kind, a material, and the dump that its truck came from."""
    assumed = []
    if cycles["face"].is_null().all():
        assumed.append("There are no load locations. Each shovel is taken to stay at one face.")
    if cycles["dump"].is_null().all():
        assumed.append("There are no dump locations. Every load is taken to go to one dump.")

    def usual(name: str, *over: str) -> pl.Expr:
        return pl.col(name).drop_nulls().mode().min().over(*over)

    if cycles["face"].has_nulls():
        cycles = cycles.with_columns(face=pl.coalesce("face", usual("face", "shovel", "shift"), "shovel"))
    if cycles["dump"].has_nulls():
        cycles = cycles.with_columns(dump=pl.coalesce("dump", usual("dump", "face"), pl.lit("dump")))
    cycles = _with_distinct_names(cycles)
    listed = {**kinds, **dict.fromkeys(mapping.crushers, "crusher")}
    dumps = cycles.group_by("dump").agg(pl.col("dump_kind").drop_nulls().mode().min())
    stated = pl.col("dump").replace_strict(listed, default=None, return_dtype=pl.String).fill_null(pl.col("dump_kind"))
    dumps = dumps.with_columns(dump_kind=_kind(stated, pl.col("dump")))
    cycles = cycles.drop("dump_kind").join(dumps, on="dump", how="left", maintain_order="left")
    cycles = cycles.with_columns(rehandle=pl.col("face").is_in(_stockpiles_dug(cycles, dumps, listed)))
    by_dump = pl.col("dump_kind").replace_strict({"crusher": "ore", "stockpile": "ore", "waste": "waste"}, default=None)
    if cycles["material"].is_null().all() and cycles["dump_kind"].is_not_null().any():
        assumed.append("There are no materials. Loads to a crusher or stockpile are taken as ore, the rest as waste.")
        cycles = cycles.with_columns(material=by_dump.fill_null("waste"))
    came_from = pl.col("dump").shift().over("truck", "shift")
    return cycles.with_columns(previous_dump=came_from.fill_null(pl.col("previous_dump"))), assumed


def _kind(*texts: pl.Expr) -> pl.Expr:
    """The kind of place that the first telling text names."""
    words = [text.str.replace_all("_", " ") for text in texts]
    return pl.coalesce(
        pl.when(text.str.contains(f"(?i){_KINDS[kind]}")).then(pl.lit(kind)) for text in words for kind in _KINDS
    )


def _stockpiles_dug(cycles: pl.DataFrame, dumps: pl.DataFrame, listed: dict[str, str]) -> list[str]:
    """A face is a stockpile if its listed kind says so, or else its name, or else loads are tipped there too."""
    stated = pl.col("face").replace_strict(listed, default=None, return_dtype=pl.String)
    tipped_on = dumps.filter(pl.col("dump_kind").fill_null("stockpile") == "stockpile")["dump"].to_list()
    by_kind = _kind(stated.fill_null(pl.col("face"))) == "stockpile"
    faces = cycles.select(pl.col("face").unique())
    return faces.filter(by_kind | (stated.is_null() & pl.col("face").is_in(tipped_on)))["face"].to_list()


def _with_distinct_names(cycles: pl.DataFrame) -> pl.DataFrame:
    """A mine may have both a truck 12 and a shovel 12, but each thing in a scenario needs a name of its own."""
    taken = {*cycles["truck"].unique(), *cycles["fleet"].unique(), "shovels", "dumps"}
    for kind, columns in (("shovel", ["shovel"]), ("dump", ["dump", "previous_dump"])):
        names = set(cycles[kind].unique())
        if clashes := {name: f"{kind} {name}" for name in names & taken}:
            cycles = cycles.with_columns(pl.col(columns).replace(clashes))
        taken |= names
    return cycles
