"""Who gets in, and where a name can lead."""

import re
from html import unescape

import pytest

from gridsift.app import workspace
from tests.app.conftest import PORT, TOKEN

UPLOAD = "/uploads/table/0123456789abcdef"


def put(client, name, content=b"a,b\n1,2\n", address=UPLOAD):
    return client.put(address, query_string={"name": name}, data=content)


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


@pytest.mark.parametrize(
    "address", ["/", "/?token=wrong", "/?token=令牌", "/assets/app.js", "/absent"]
)
def test_nothing_opens_without_the_token(stranger, address):
    answer = stranger.get(address)
    assert answer.status_code == 403
    assert "Set-Cookie" not in answer.headers


def test_the_token_becomes_a_cookie_of_this_port_alone(stranger):
    answer = stranger.get(f"/?token={TOKEN}")
    assert answer.headers["Set-Cookie"].startswith(f"gridsift-{PORT}={TOKEN}; HttpOnly")
    assert "SameSite=Strict" in answer.headers["Set-Cookie"]
    assert "default-src 'none'; script-src 'self';" in answer.headers["Content-Security-Policy"]
    assert stranger.get("/").status_code == 200


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Host", f"other.example:{PORT}"),
        ("Host", "127.0.0.1:1"),
        ("Origin", "http://other.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(client, header, value):
    assert client.get(f"/?token={TOKEN}", headers={header: value}).status_code == 403


def test_a_page_on_another_port_cannot_use_the_cookie(client):
    assert client.get("/", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403


@pytest.mark.parametrize(
    "name",
    [
        "",
        "../x.csv",
        "a/../../x.csv",
        "/x.csv",
        "..\\x.csv",
        "a\\b.csv",
        "C:x.csv",
        "a/C:/x",
        "NUL",
        "a/com1.csv",
        "x\0.csv",
        "a/.. /x",
    ],
)
def test_an_unsafe_name_is_refused(client, tmp_path, name):
    answer = put(client, name)
    assert answer.status_code == 400
    assert "Rename it" in answer.json["error"]
    assert files_in(tmp_path) == []


def test_data_keeps_its_names_and_is_kept_once(client, root):
    ids = []
    for content in (b"1", b"1", b"2"):
        put(client, "录波/电晕 (1)/第1次.csv", content)
        ids.append(client.post(UPLOAD).json["id"])
    assert ids == ["table-1", "table-1", "table-2"]
    assert files_in(root / "data") == [f"table-{n}/录波/电晕 (1)/第1次.csv" for n in (1, 2)]


def test_an_upload_has_the_readers_limit(client, root, monkeypatch):
    monkeypatch.setitem(workspace.MOST_BYTES, "table", 5)
    assert put(client, "t.csv").json == {"error": "t.csv is larger than the limit of 5 bytes."}
    assert files_in(root) == []


def test_a_reports_own_address_opens_nothing_else(client, root):
    for name in ("一", "other"):
        (root / name).mkdir()
        for file in ("report.html", "schemes.csv"):
            (root / name / file).write_text("report")
    path, query = unescape(
        re.findall('<iframe.* src="(.*)"', client.get("/runs/一").text)[0]
    ).split("?")
    client.delete_cookie(f"gridsift-{PORT}", domain="127.0.0.1")
    statuses = [client.get(f"{each}?{query}").status_code for each in (path, "/page/other", "/")]
    assert statuses == [200, 403, 403]


def test_no_address_leads_outside(client, root, tmp_path):
    for folder in (tmp_path / "outside", root / "inside"):
        folder.mkdir()
        for name in ("report.html", "schemes.csv"):
            (folder / name).write_text(folder.name)
    (root / "link").symlink_to(tmp_path / "outside")
    page = client.get("/page/inside")
    assert page.text == "inside"
    assert page.headers["Content-Security-Policy"].startswith("sandbox allow-scripts")
    for address in [
        "/page/link",
        "/page/../outside",
        "/download/inside?file=../../outside/schemes.csv",
        f"/download/inside?file={tmp_path}/outside/schemes.csv",
        "/data/..",
    ]:
        assert client.get(address).status_code == 404, address
    put(client, "t.csv")
    client.post(UPLOAD)
    assert (
        client.post("/data/table-1", data={"compare": "../outside/schemes.csv"}).status_code == 400
    )
