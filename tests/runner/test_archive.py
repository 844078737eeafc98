"""Packing a program, and the archives that are refused."""

import io
import os
import random
import stat
import zipfile

import pytest

from arena.runner.archive import pack, unpack
from arena.wire.errors import ArenaError

MANIFEST = b'command = "python solve.py {dir}"\n'


def zipped(*members, manifest=MANIFEST, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content, *kind in [("agent.toml", manifest), *members]:
            member = zipfile.ZipInfo(name)
            member.external_attr = (kind[0] if kind else stat.S_IFREG) << 16
            if content is not None:
                archive.writestr(member, content, method, compresslevel=1)
    return buffer.getvalue()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "program" / "lib").mkdir(parents=True)
    (tmp_path / "program" / "agent.toml").write_bytes(MANIFEST)
    (tmp_path / "program" / "lib" / "wörter.txt").write_text("a")
    return tmp_path / "program"


def test_folder_comes_back_without_hidden_files_and_with_its_links_as_copies(folder):
    (folder / ".env").write_text("KEY=1")
    (folder / "run").write_text("#!/bin/sh")
    (folder / "run").chmod(0o700)
    (folder / "words").symlink_to("lib/wörter.txt")
    program = unpack(pack(folder))
    assert program.arguments == ["python", "solve.py", "{dir}"]
    assert set(program.files) == {"agent.toml", "lib/wörter.txt", "run", "words"}
    assert program.files["words"].content == b"a"
    assert [name for name, file in program.files.items() if file.is_executable] == ["run"]


def test_saving_a_file_again_does_not_change_the_archive(folder):
    before = pack(folder)
    os.utime(folder / "agent.toml", (1e9, 1e9))
    assert pack(folder) == before


def test_link_out_of_the_folder_is_not_packed(folder):
    (folder.parent / "canary").write_text("secret")
    (folder / "lib" / "out").symlink_to("../../canary")
    with pytest.raises(ArenaError, match="link 'lib/out' leaves the program's folder"):
        pack(folder)


def test_manifest_may_be_saved_as_windows_does():
    saved = b"\xef\xbb\xbf" + MANIFEST.replace(b"\n", b"\r\n")
    assert unpack(zipped(manifest=saved)).arguments == ["python", "solve.py", "{dir}"]


def test_link_within_an_archive_becomes_a_copy():
    assert unpack(zipped(("a/b", b"../c", stat.S_IFLNK), ("c", b"x"))).files["a/b"].content == b"x"


REFUSED = {
    "too large: .* the limit is 8 MiB": lambda: random.Random(1).randbytes((8 << 20) + 1),
    "too large unpacked": lambda: zipped(("zeros", bytes(64 << 20))),
    "unpacked: the limit is 64": lambda: zipped(
        ("a", bytes(1 << 20)), *((f"copy{n}", b"a", stat.S_IFLNK) for n in range(64))
    ),
    "too many files": lambda: zipped(*((str(n), b"") for n in range(2000))),
    "too many folders": lambda: zipped(*((f"{n}/" + "a/" * 100 + "b", b"") for n in range(20))),
    r"'\.\./up' leaves": lambda: zipped(("../up", b"")),
    "'/up' leaves": lambda: zipped(("/up", b"")),
    "'C:.*up' leaves": lambda: zipped(("C:\\up", b"")),
    "link 'out' leaves": lambda: zipped(("out", b"../canary", stat.S_IFLNK)),
    "link 'root' leaves": lambda: zipped(("root", b"/agent.toml", stat.S_IFLNK)),
    "link 'here' leaves": lambda: zipped(("here", b".", stat.S_IFLNK), ("here/a", b"")),
    "a device, a pipe": lambda: zipped(("pipe", b"", stat.S_IFIFO)),
    "both as a file and as a folder": lambda: zipped(("a", b""), ("a/b", b"")),
    "'a' twice": lambda: zipped(("a", b""), ("./a", b"")),
    "at most 255 bytes": lambda: zipped(("é" * 128, b"")),
    "stored or deflated": lambda: zipped(method=zipfile.ZIP_BZIP2),
    "cannot be read as a zip": lambda: zipped()[:-5],
    "no agent.toml": lambda: zipped(("mine/agent.toml", MANIFEST), manifest=None),
    "not UTF-8": lambda: zipped(manifest=MANIFEST.decode().encode("utf-16")),
    "unknown field `comand`": lambda: zipped(manifest=b'comand = "x"'),
    "command is empty": lambda: zipped(manifest=b'command = " "'),
    r"invisible character, U\+00A0": lambda: zipped(manifest=b'command = "python\xc2\xa0a.py"'),
    r"invisible character, U\+0000": lambda: zipped(manifest=b'command = "a\\u0000"'),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_bad_archive_is_refused_saying_why(reason):
    with pytest.raises(ArenaError, match=reason):
        unpack(REFUSED[reason]())
