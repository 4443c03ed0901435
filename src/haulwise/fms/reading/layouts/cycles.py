"""The headings of cycle files from DISPATCH, MineStar, Wenco and others. `roles` says what each role is."""

from haulwise.fms.reading.layouts.listing import columns_headed
from haulwise.tables.columns import METRES, MINUTES, TONNES

_NAMES = {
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
_STAMPS = {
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
_PHASES = {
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
    "travel": "TIEMPO_VIAJE, Travel Time, Travel Duration",
}
_MASSES = {
    "payload": "Tons_x, Tons, Tonnes, Tonnage, Tonnage_x, QUANTITY_REPORTING, PAYLOAD_REPORTING, Tonelaje, Toneladas",
    "truck_factor": "ASSOCPAYLOADNOMINAL, Nominal Payload, Truck Factor",
}
# Equivalent flat haul (EFH) allows for gradients, so it is preferred. Lengths are found among the others.
_DISTANCES = {
    "empty_distance": "EFH_empty, DISTANCIA_VACIO_EFH, Empty EFH Distance, Dist_empty, Empty Slope Distance",
    "full_distance": "EFH_full, DISTANCIA_CARGADO_EFH, Full EFH Distance, EFH_HAUL_DISTANCE, Dist_full, "
    "Full Slope Distance, HAUL_DISTANCE",
    "empty_length": "Empty Length",
    "full_length": "Full Length",
}
_HEIGHTS = {"face_height": "Source Elevation", "dump_height": "Destination Elevation"}
CYCLES = [
    *columns_headed("text", _NAMES),
    *columns_headed("time", _STAMPS),
    *columns_headed("number", _PHASES, MINUTES),
    *columns_headed("number", _MASSES, TONNES),
    *columns_headed("number", _DISTANCES | _HEIGHTS, METRES),
]

# What a cycle_type says in the records of machines other than trucks.
LOADER_CYCLE = "(?i)loader|shovel|excav|escav|pala|cargu|carreg"
OTHER_CYCLE = "(?i)aux|doz|grader|drill|water"
