"""Downloads, from a server on loopback."""

import hashlib
import io
import socket
import tarfile
import zipfile

import pytest

from caresnb.data import download
from caresnb.data.download import Unavailable, fetch_file
from caresnb.data.sources import Source, sources
from caresnb.errors import CaresnbError

NAME = "set/items.jsonl"
CONTENT = b'{"n": 1}\n' * 5000


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def files_under(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_a_file_is_downloaded_once_and_quietly(server, data_folder, capsys):
    server.publish(NAME, CONTENT, sha256=sha256(CONTENT))
    assert fetch_file(NAME) == fetch_file(NAME) == data_folder / NAME
    assert (data_folder / NAME).read_bytes() == CONTENT
    assert list((data_folder / "set").iterdir()) == [data_folder / NAME]
    assert len(server.requests) == 1
    assert capsys.readouterr() == ("", "")
    (data_folder / "usual").touch()
    assert (data_folder / NAME).stat().st_mode == (data_folder / "usual").stat().st_mode


@pytest.mark.parametrize(("announces_length", "shown"), [(True, "100%"), (False, "kB")])
def test_a_slow_download_shows_a_bar(
    server, data_folder, capsys, monkeypatch, announces_length, shown
):
    monkeypatch.setattr(download, "QUIET_SECONDS", 0)
    server.announces_length = announces_length
    server.publish(NAME, CONTENT, records=5000)
    fetch_file(NAME)
    last = capsys.readouterr().out.split("\r")[-1]
    assert last.startswith(NAME)
    assert shown in last


def test_a_read_only_data_folder_is_read_first_and_never_written(
    server, data_folder, put, tmp_path
):
    put("set/here.jsonl", "1\n")
    server.publish("set/here.jsonl", b"2\n", records=1)
    server.publish(NAME, CONTENT, records=5000)
    data_folder.chmod(0o555)
    assert fetch_file("set/here.jsonl").read_text() == "1\n"
    assert fetch_file(NAME) == tmp_path / "cache" / "data" / NAME
    assert files_under(data_folder) == ["set/here.jsonl"]


def test_a_new_data_folder_is_made(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CARESNB_DATA", str(tmp_path / "new" / "data"))
    server.publish(NAME, CONTENT, records=5000)
    assert fetch_file(NAME) == tmp_path / "new" / "data" / NAME


def test_a_git_blob_id_is_checked_as_git_computes_it(server, data_folder):
    # From `echo hello | git hash-object --stdin`.
    server.publish(NAME, b"hello\n", git_blob="ce013625030ba8dba906f756967f9e9ca394464a")
    assert fetch_file(NAME).read_bytes() == b"hello\n"


@pytest.mark.parametrize(
    ("content", "checks", "cause"),
    [
        (CONTENT, {"sha256": "0" * 64}, "its checksum differs"),
        (CONTENT, {"sha256": "0" * 64, "other_layouts": True}, "its checksum differs"),
        (CONTENT, {"git_blob": "0" * 40}, "its checksum differs"),
        (CONTENT, {"size": 7}, "it has 45,000 bytes, not 7"),
        (CONTENT, {"records": 5001}, "it has 5,000 records, not 5,001"),
        (b"<html>Sign in</html>", {"records": 1}, "it cannot be read as .jsonl"),
        (None, {"records": 1}, "the server answered 404"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_download_leaves_nothing_behind(server, data_folder, content, checks, cause):
    server.publish(NAME, content, **checks)
    with pytest.raises(Unavailable, match=cause):
        fetch_file(NAME)
    assert list((data_folder / "set").iterdir()) == []


def test_a_broken_off_download_leaves_nothing_and_can_be_repeated(server, data_folder):
    server.publish(NAME, CONTENT, sha256=sha256(CONTENT))
    server.stops_after = 20000
    with pytest.raises(Unavailable):
        fetch_file(NAME)
    assert files_under(data_folder) == []
    server.stops_after = None
    assert fetch_file(NAME).read_bytes() == CONTENT


def test_with_no_network_the_message_gives_address_and_place(data_folder, monkeypatch):
    # A port of our own that nothing listens on.
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}/items.jsonl"
        monkeypatch.setitem(sources(), NAME, Source(url, records=1))
        with pytest.raises(Unavailable) as caught:
            fetch_file(NAME)
    assert str(caught.value) == (
        f"Could not download {url} (the connection failed): get it by other means and save it "
        f"as {data_folder / NAME}."
    )


def test_a_wrong_file_on_disk_is_refused_and_left_alone(server, put):
    server.publish(NAME, CONTENT, sha256=sha256(CONTENT))
    path = put(NAME, "mine")
    with pytest.raises(CaresnbError, match="is not the published file") as caught:
        fetch_file(NAME)
    assert not isinstance(caught.value, Unavailable)
    assert (path.read_text(), server.requests) == ("mine", [])


def test_a_tar_archive_is_downloaded_once_for_all_its_members(server, data_folder):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tarred:
        for name in ("data/dev/a.csv", "data/dev/b.csv", "data/test/a.csv"):
            entry = tarfile.TarInfo(name)
            entry.size = len(name)
            tarred.addfile(entry, io.BytesIO(name.encode()))
    for name in ("a.csv", "b.csv"):
        checks = {"member": f"dev/{name}", "sha256": sha256(f"data/dev/{name}".encode())}
        server.publish(f"set/{name}", archive.getvalue(), at="data.tar", **checks)
    assert fetch_file("set/a.csv").read_text() == "data/dev/a.csv"
    assert fetch_file("set/b.csv").read_text() == "data/dev/b.csv"
    assert (files_under(data_folder), len(server.requests)) == (["set/a.csv", "set/b.csv"], 1)


def test_a_folder_comes_out_of_a_zip_archive_and_must_stay_whole(server, data_folder):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name in ("repo/QA/", "repo/QA/1.xml", "repo/QA/2.xml", "repo/Other_QA/3.xml"):
            zipped.writestr(name, "" if name.endswith("/") else "<a/>")
    listing = f"{sha256(b'<a/>')}  1.xml\n{sha256(b'<a/>')}  2.xml\n".encode()
    server.publish("set/QA", archive.getvalue(), at="r.zip", member="QA/", sha256=sha256(listing))
    assert fetch_file("set/QA") == data_folder / "set" / "QA"
    assert files_under(data_folder) == ["set/QA/1.xml", "set/QA/2.xml"]
    (data_folder / "set/QA/2.xml").unlink()
    with pytest.raises(CaresnbError, match="its checksum differs"):
        fetch_file("set/QA")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"<html>", "the archive is damaged"), (b"PK\x05\x06" + bytes(18), "the archive lacks QA/")],
    ids=["damaged", "empty"],
)
def test_a_bad_archive_is_named(server, data_folder, content, cause):
    server.publish("set/QA", content, at="r.zip", member="QA/", sha256="0" * 64)
    with pytest.raises(Unavailable, match=f"QA/ from http.*{cause}"):
        fetch_file("set/QA")
    assert files_under(data_folder) == []
