"""The headings of delay files."""

from haulwise.fms.reading.layouts.listing import columns_headed
from haulwise.tables.columns import MINUTES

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
]
