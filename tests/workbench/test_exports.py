import pytest

CLEAN = "Truck,Shovel,Dump,Time Full,Payload,Scale 2\n"
ROWS = [
    f"T{k % 5},S{k % 2},Crusher,2025-03-0{1 + k // 200} {k % 200 // 10:02}:{k % 10 * 6:02},{200 + k % 7},{100 + k % 3}"
    for k in range(400)
]


@pytest.fixture
def read(client):
    def read(text, **corrections):
        name = client.put("/api/files/loads.csv", content=text).json()["name"]
        return client.post("/api/exports/columns", json={"files": [name], **corrections}).json()

    return read


def roles(reply):
    return {column["heading"]: column["role"] for column in reply["files"][0]["columns"]}


def test_every_column_is_shown_with_its_role_and_can_be_corrected(read):
    text = CLEAN + "\n".join(ROWS)
    first = read(text)
    assert roles(first) == {
        "Truck": "truck",
        "Shovel": "shovel",
        "Dump": "dump",
        "Time Full": "loaded",
        "Payload": "payload",
        "Scale 2": "",
    }
    assert first["summary"].startswith("400 loads by 5 trucks and 2 shovels")
    assert roles(read(text, columns={"payload": "Scale 2"})) == roles(first) | {"Payload": "", "Scale 2": "payload"}


def test_a_doubt_names_the_field_that_settles_it_and_not_an_option(read):
    text = CLEAN + "\n".join(
        row.replace("2025-03-01", "01/01/2025").replace("2025-03-02", "02/03/2025") for row in ROWS[200:]
    )
    assert "Set Dates to day-first or Dates to month-first" in read(text)["problem"]
    assert "from 2025-02-03" in read(text, options={"dates": "month-first"})["summary"]


def test_delay_codes_are_shown_with_their_kinds_and_can_be_corrected(client):
    delays = """Truck,Code,Description,Start,End
        T1,210,Meal,2025-03-01 12:00,2025-03-01 12:30
        T2,305,,2025-03-01 09:00,2025-03-01 11:00
        T3,305,,2025-03-02 09:00,2025-03-02 10:00"""
    for name, text in (("loads.csv", CLEAN + "\n".join(ROWS)), ("delays.csv", delays)):
        client.put(f"/api/files/{name}", content=text)

    def codes(**corrections):
        asked = {"files": ["loads.csv", "delays.csv"], "delays": corrections}
        return [tuple(code.values()) for code in client.post("/api/exports/columns", json=asked).json()["delay_codes"]]

    assert codes() == [("305", "", 2, 3, ["hold"]), ("210", "Meal", 1, 0.5, ["break"])]
    assert codes(**{"305": "breakdown"})[0] == ("305", "", 2, 3, ["breakdown"])
