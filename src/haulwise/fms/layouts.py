"""Every heading that Haulwise knows in an export, the likeliest first.

Only these columns are ever read, which is what keeps people's names out of scenarios and reports.
Case, spacing, punctuation and anything in brackets do not matter.
"""

from collections.abc import Mapping

from haulwise.tables.columns import METRES, MINUTES, TONNES, Column, Kind


def _columns(kind: Kind, synonyms: Mapping[str, str], units: Mapping[str, float] | None = None) -> list[Column]:
    required = ("truck", "shovel", "machine", "began", "road_start", "road_end", "place", "event", "received")
    return [
        Column(name, kind, [each.strip() for each in headings.split(",")], name in required, units or {})
        for name, headings in synonyms.items()
    ]


NAMES = {
    "truck": "Primary Machine Name, HAULING_UNIT_IDENT, Truck Id, Truck Name, Hauler, Haul Unit, Camion",
    "shovel": "Excav_x, Excav, Secondary Machine Name, LOADING_UNIT_IDENT, Shovel Id, Shovel Name, Excavator, Loader, "
    "Loading Unit, Digger, Pala",
    "face": "Load Location, Source Location Name, LOAD_LOCATION_SNAME, Source, Origin, Origen, Fase",
    "dump": "Dump Location, Destination Location Name, DUMP_LOCATION_SNAME, Destination, Destino",
    "previous_dump": "PrevDumpLoc, PREVIOUSSINKDESTINATION",
    "dump_kind": "DumpLocationUnit, Dump Type, Destination Type, Tipo Destino",
    "material": "MATERIAL_IDENT, Material Name, Material Type, MATERIALGROUPLEVEL1",
    "fleet": "Primary Machine Class Name, Truck Model, Truck Type, Truck Class, Flota",
    "cycle_type": "Tipo Ciclo",
    "shift_id": "ShiftId_x, Shift, LOAD_START_SHIFT_IDENT, Turno",
}
# In the order in which a cycle passes them.
STAMPS = {
    "assigned": "AssignTimestamp_x, Assign Timestamp, Assign Time, Cycle Start Timestamp, START_TIMESTAMP, Start Time, "
    "Cycle Start, Inicio Ciclo, Fecha Inicio",
    "arrived": "ArriveTimestamp_x, Arrive Timestamp, Time Arrive",
    "load_start": "LOAD_START_TIMESTAMP, Source Loading Start Timestamp, LOADINGSTARTTIME, Time Load",
    "loaded": "FullTimestamp, Time Full, Source Loading End Timestamp, LOADINGENDTIME, LOAD_END_TIMESTAMP, Load End",
    "at_dump": "ArriveTimestamp_y, DUMP_ARRIVE_TIMESTAMP",
    "dumped": "EmptyTimestamp, Time Empty, DUMP_END_TIMESTAMP, Cycle End Timestamp, End Time, Cycle End, Dump End, "
    "Fin Ciclo, Fecha Fin",
}
# The one that dates a load is the first of these that it has.
MIDDLE_FIRST = ("loaded", "load_start", "assigned", "arrived", "dumped", "at_dump")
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
MASSES = {
    "payload": "Tons_x, Tons, Tonnes, Tonnage, Tonnage_x, QUANTITY_REPORTING, Tonelaje, Toneladas",
    "truck_factor": "ASSOCPAYLOADNOMINAL, Nominal Payload",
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
            "machine": "Target Machine Name, EQUIP_IDENT, Equipment, Unit, Equipo",
            "code": "Delay Class Name, STATUS_CODE, Delay Code, Reason",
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
]

ROADS = [
    *_columns("text", {"road_start": "FieldLocstart, From, Start", "road_end": "FieldLocend, To, End"}),
    *_columns("number", {"length": "FieldDist, Distance"}, METRES),
    *_columns("flag", {"closed": "FieldClosed"}),
]

LOCATIONS = _columns(
    "text", {"place": "FieldId, Name, Location, Location Name", "key": "Id", "place_kind": "Unit, Type, Kind"}
)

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
