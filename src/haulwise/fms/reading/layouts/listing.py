"""Turns a list of headings for each role into the columns that a reader looks for."""

from collections.abc import Mapping

from haulwise.tables.columns import Column, Kind


def columns_headed(
    kind: Kind, headings: Mapping[str, str], units: Mapping[str, float] | None = None, required: bool = False
) -> list[Column]:
    """`headings` has each role's, with commas between them."""
    return [
        Column(role, kind, [heading.strip() for heading in listed.split(",")], required, units or {})
        for role, listed in headings.items()
    ]
