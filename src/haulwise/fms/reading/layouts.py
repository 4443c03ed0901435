"""The roles that an export's columns play, and the vendors' headings for them that are known outright.

The likeliest comes first. Case, spacing, punctuation and anything in brackets do not matter. Any other heading is read
by its words, which are in `vocabulary`.
"""

from collections.abc import Mapping
from itertools import pairwise

from haulwise.tables.columns import METRES, MINUTES, TONNES, Column, Kind


def _columns(kind: Kind, synonyms: Mapping[str, str], units: Mapping[str, float] | None = None) -> list[Column]:
    required = ("event", "received")
    return [
        Column(name, kind, [each.strip() for each in headings.split(",") if each], name in required, units or {})
        for name, headings in synonyms.items()
    ]


NAMES = {
    "truck": "Primary Machine Name, HAULING_UNIT_IDENT, Truck Id, Truck Name, Hauler, Haul Unit, Camion",
    "shovel": "Excav_x, Excav, Secondary Machine Name, LOADING_UNIT_IDENT, Shovel Id, Shovel Name, Excavator, Loader, "
    "Loading Unit, Digger, Pala",
    "face": "Load Location, Source Location Name, SOURCEDESTINATIONNAME, LOAD_LOCATION_SNAME, Source, Origin, "
    "Origen, Fase",
    "dump": "Dump Location, Destination Location Name, SINKDESTINATIONNAME, DUMP_LOCATION_SNAME, Destination, Destino",
    "previous_dump": "PrevDumpLoc, PREVIOUSSINKDESTINATION",
    "dump_kind": "DumpLocationUnit, Dump Type, Destination Type, Tipo Destino",
    "material": "MATERIAL_IDENT, Material Name, Material Type, MATERIALGROUPLEVEL1",
    "fleet": "Primary Machine Class Name, Truck Model, Truck Type, Truck Class, Flota",
    "cycle_type": "Tipo Ciclo",
    "shift_id": "ShiftId_x, Shift, LOAD_START_SHIFT_IDENT, Turno",
    "completed": "Completed Cycle Count",
}
LOADER_CYCLE = "(?i)loader|shovel|excav|escav|pala|cargu|carreg"  # as a cycle_type
OTHER_CYCLE = "(?i)aux|doz|grader|drill|water"
# In the order in which a cycle passes them.
STAMPS = {
    "assigned": "AssignTimestamp_x, Assign Timestamp, Assign Time, Cycle Start Timestamp, START_TIMESTAMP, Start Time, "
    "Cycle Start, Inicio Ciclo, Fecha Inicio",
    "arrived": "ArriveTimestamp_x, Arrive Timestamp, Time Arrive",
    "load_start": "LOAD_START_TIMESTAMP, Source Loading Start Timestamp, LOADINGSTARTTIME, Time Load",
    "loaded": "FullTimestamp, Time Full, Source Loading End Timestamp, LOADINGENDTIME, LOAD_END_TIMESTAMP, Load End",
    "at_dump": "ArriveTimestamp_y, DUMP_ARRIVE_TIMESTAMP",
    "dump_start": "Destination Dumping Start Timestamp, DUMPINGSTARTTIME, Time Dump",
    "dumped": "EmptyTimestamp, Time Empty, DUMP_END_TIMESTAMP, Cycle End Timestamp, End Time, Cycle End, Dump End, "
    "Fin Ciclo, Fecha Fin",
}
# The one that dates a load is the first of these that it has.
MIDDLE_FIRST = ("loaded", "load_start", "assigned", "arrived", "dumped", "at_dump", "dump_start")
PHASES = {
    "empty": "Empty Travel Duration, Travelling Empty Duration, Empty Travel, TIEMPO_VIAJE_VACIO",
    "queue": "QueueTime_x, Queuing at Source Duration, Queue at Source, Queue Time, TIEMPO_COLA, TIEMPO_ESPERA",
    "spot": "SpotTime_x, Spotting at Source Duration, Spot Time, TIEMPO_ACULATAMIENTO",
    "wait": "WAITFORLOADDURATION, Wait for Load",
    "loading": "Loading Time, Loading Duration, TIEMPO_CARGUIO",
    "full": "Full Travel Duration, Travelling Full Duration, Full Travel, TIEMPO_VIAJE_CARGADO",
    "dump_queue": "QueueTime_y, Queuing at Sink Duration, QUEUEATSINKDURATION, Queue at Sink",
    "dump_spot": "SpotTime_y, Spotting at Sink Duration",
    "dump_wait": "WAITFORDUMPDURATION, Wait for Dump",
    "dumping": "Dumping Time, Dumping Duration, TIEMPO_DESCARGA",
    "travel": "TIEMPO_VIAJE, Travel Time, Travel Duration",  # whichever way no other column covers
}
TRIPS = ("empty", "full", "travel")
IN_ORDER = [name for name in PHASES if name != "travel"]
# How many of those come before each timestamp.
BEFORE = {"assigned": 0, "arrived": 1, "load_start": 4, "loaded": 5, "at_dump": 6, "dump_start": 9, "dumped": 10}
# The phases that lie between each timestamp and the next.
LEGS = {(start, end): IN_ORDER[BEFORE[start] : BEFORE[end]] for start, end in pairwise(STAMPS)}
MASSES = {
    "payload": "Tons_x, Tons, Tonnes, Tonnage, Tonnage_x, QUANTITY_REPORTING, PAYLOAD_REPORTING, Tonelaje, Toneladas",
    "truck_factor": "ASSOCPAYLOADNOMINAL, Nominal Payload, Truck Factor",
}
# Equivalent flat haul (EFH) allows for gradients, so it is preferred.
DISTANCES = {
    "empty_distance": "EFH_empty, DISTANCIA_VACIO_EFH, Empty EFH Distance, Dist_empty, Empty Slope Distance",
    "full_distance": "EFH_full, DISTANCIA_CARGADO_EFH, Full EFH Distance, EFH_HAUL_DISTANCE, Dist_full, "
    "Full Slope Distance, HAUL_DISTANCE",
}
CYCLES = [
    *_columns("text", NAMES),
    *_columns("time", STAMPS),
    *_columns("number", PHASES, MINUTES),
    *_columns("number", MASSES, TONNES),
    *_columns("number", DISTANCES, METRES),
]

DELAYS = [
    *_columns(
        "text",
        {
            "machine": "Target Machine Name, EQUIP_IDENT, Equipment, Unit, Equipo, Equipamento",
            "code": "Delay Class Name, STATUS_CODE, Delay Code, Reason, Codigo, Motivo",
            "description": "STATUS_DESC, Delay Description, Descripcion, Descricao",
            "category": "Delay Class Category Name, Delay Category, Categoria",
        },
    ),
    *_columns(
        "time",
        {
            "began": "Delay Start Timestamp, START_TIMESTAMP, Delay Start, Start Time, Start, Inicio",
            "ended": "Delay Finish Timestamp, END_TIMESTAMP, Delay End, End Time, End, Finish, Fin",
        },
    ),
    *_columns("number", {"lasts": "Duration, Delay Duration"}, MINUTES),
]

# What a mapping file calls the columns of road and location files.
ROADS = {"road_start": "from", "road_end": "to", "length": "metres", "closed": "closed"}
LOCATIONS = {"place": "name", "key": "id", "place_kind": "kind"}

REPORTS = [
    *_columns(
        "time",
        {
            "event": "Event Time, Event Timestamp, Event At, Occurred At, Sent, Sent At, Sent Time, Device Time, "
            "GPS Time, Measured At, Recorded At, Cycle End Timestamp, Timestamp, Time",
            "received": "Received Time, Received At, Received Timestamp, Receive Time, Ingested At, Ingest Time, "
            "Ingestion Time, Arrival Time, Arrived At, Server Time, Inserted At, Record Updated Timestamp",
        },
    ),
    *_columns(
        "text",
        {"unit": "Unit Id, Truck, Truck Id, Machine, Equipment, Vehicle, Device, Device Id, Primary Machine Name"},
    ),
]
