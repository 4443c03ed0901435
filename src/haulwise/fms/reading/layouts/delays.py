"""The headings of delay files, and of files of refuellings, which are delays with litres."""

from haulwise.fms.reading.layouts.listing import columns_headed
from haulwise.tables.columns import MINUTES

LITRES = dict.fromkeys(("l", "lt", "lts", "litres", "liters", "litros"), 1.0)
LITRES |= dict.fromkeys(("gal", "gals", "gallons", "galones", "usgal"), 3.785411784) | {"m3": 1000.0, "kl": 1000.0}
_FUEL = (
    "Liters, Litros, Gallons, Galones, Fuel00, Fuel, Fuel Volume, Fuel Quantity, Fuel Qty, Fuel Amount, Fuel Added, "
    "Fuel Dispensed, Fuel Issued, Litres Dispensed, Litres Added, Litres Issued, Diesel, Combustible, Combustivel"
)
DELAYS = [
    *columns_headed(
        "text",
        {
            "machine": "Target Machine Name, EQUIP_IDENT, Equipment, Unit, Equipo, Equipamento",
            "code": "Delay Class Name, STATUS_CODE, Delay Code, Reason, Codigo, Motivo",
            "description": "STATUS_DESC, Delay Description, Descripcion, Descricao",
            "category": "Delay Class Category Name, Delay Category, Categoria",
        },
    ),
    *columns_headed(
        "time",
        {
            "began": "Delay Start Timestamp, START_TIMESTAMP, Delay Start, Start Time, Start, Inicio",
            "ended": "Delay Finish Timestamp, END_TIMESTAMP, Delay End, End Time, End, Finish, Fin",
        },
    ),
    *columns_headed("number", {"lasts": "Duration, Delay Duration"}, MINUTES),
    *columns_headed("number", {"litres": _FUEL}, LITRES),
]
