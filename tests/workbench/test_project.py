import pytest
import tomli_w

import haulwise
from haulwise.workbench.routes.files import MOST_UPLOAD


def test_an_upload_never_takes_the_place_of_another_file(client, folder):
    names = [client.put("/api/files/loads.csv", content=text).json()["name"] for text in ("a,b", "a,b", "c,d")]
    assert names == ["loads.csv", "loads.csv", "loads 2.csv"]
    assert (folder / "loads.csv").read_text() == client.get("/api/files/loads.csv").text == "a,b"
    client.delete("/api/files/loads.csv")
    assert [path.read_text() for path in (folder / "earlier").iterdir()] == ["a,b"]


@pytest.mark.parametrize(
    "name", ["numpy.py", "page.html", "..%5Cup.csv", "%2E%2E%2Fup.csv", "C:up.csv", "nul.csv", ".hidden.csv"]
)
def test_a_file_that_could_be_run_or_lie_elsewhere_is_refused(client, folder, name):
    assert client.put(f"/api/files/{name}", content="x").status_code in (404, 422)
    assert [path.name for path in folder.parent.rglob("*")] == ["project"]


def test_an_upload_over_the_limit_is_refused_at_once(client, folder):
    response = client.put("/api/files/big.csv", content="x", headers={"content-length": str(MOST_UPLOAD + 1)})
    assert (response.status_code, list(folder.iterdir())) == (413, [])
    assert "500 MB" in response.text


@pytest.mark.parametrize(
    "headers", [{"origin": "http://elsewhere.test"}, {"sec-fetch-site": "cross-site"}, {"host": "elsewhere.test"}]
)
def test_other_sites_cannot_read_or_write(client, folder, headers):
    assert client.get("/api/project", headers=headers).status_code == 403
    assert client.put("/api/files/a.csv", content="x", headers=headers).status_code == 403
    assert not list(folder.iterdir())


def test_a_scenario_cannot_name_a_file_outside_the_folder(client, folder, lopsided_mine):
    outside = folder.parent / "roads.csv"
    outside.write_text("from,to,empty,full,two_way\nfar,tip,1,1,yes\nnear,tip,1,1,yes")
    (folder / "link.csv").symlink_to(outside)
    (folder / "own.csv").write_text(outside.read_text())
    del lopsided_mine["routes"]
    for named in ("own.csv", "../roads.csv", str(outside), "link.csv"):
        (folder / "mine.toml").write_text(tomli_w.dumps(lopsided_mine | {"roads": {"file": named}}))
        response = client.get("/api/scenarios/mine.toml/map")
        assert ("outside the project's folder" in response.text) == (named != "own.csv") == response.is_error
    assert client.get("/api/files/link.csv").status_code == 422
    assert haulwise.run(folder / "mine.toml", ["static"], runs=1).runs.height == 1  # a command may name any file


def test_bad_files_are_listed_and_do_no_harm(client, folder):
    client.post("/api/examples", json={"name": "mine-a"})
    for name in ("cut.xlsx", "syntax.toml"):
        client.put(f"/api/files/{name}", content=b"PK\x03\x04 [")
        assert name in client.get(f"/api/scenarios/{name}").json()["detail"]
    kinds = {file["name"]: file["kind"] for file in client.get("/api/project").json()["files"]}
    assert kinds == {"Mine A.xlsx": "haulage", "cut.xlsx": "table", "syntax.toml": "text"}
