"""The headings of tables of telemetry reports, from which their delay is measured."""

from haulwise.fms.reading.layouts.listing import columns_headed

REPORTS = [
    *columns_headed(
        "time",
        {
            "event": "Event Time, Event Timestamp, Event At, Occurred At, Sent, Sent At, Sent Time, Device Time, "
            "GPS Time, Measured At, Recorded At, Cycle End Timestamp, Timestamp, Time",
            "received": "Received Time, Received At, Received Timestamp, Receive Time, Ingested At, Ingest Time, "
            "Ingestion Time, Arrival Time, Arrived At, Server Time, Inserted At, Record Updated Timestamp",
        },
        required=True,
    ),
    *columns_headed(
        "text",
        {"unit": "Unit Id, Truck, Truck Id, Machine, Equipment, Vehicle, Device, Device Id, Primary Machine Name"},
    ),
]
