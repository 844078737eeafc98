"""An append-only file that is shorter than it was."""

import os
import shutil

import pytest

from arena.store.embedded.process import embedded_redis, find_server
from tests.redises import until
from tests.store.test_embedded import ask, log_of_writes

LAST_WRITE = b"*3\r\n$3\r\nSET\r\n$5\r\nscore\r\n$2\r\n98\r\n"


@pytest.fixture
def data_dir(tmp_path):
    find_server()
    with embedded_redis(tmp_path, say=pytest.fail) as url:
        ask(url, "SET", "score", "97")
        ask(url, "SET", "score", "98")
    assert log_of_writes(tmp_path).read_bytes().endswith(LAST_WRITE)
    return tmp_path


def cut(data_dir, count):
    file = log_of_writes(data_dir)
    os.truncate(file, file.stat().st_size - count)


def restart(data_dir):
    """The score, and all that was said."""
    said = []
    with embedded_redis(data_dir, say=said.append) as url:
        return ask(url, "GET", "score"), "".join(said)


@pytest.mark.parametrize("count", [len(LAST_WRITE), 5], ids=["between commands", "inside a command"])
def test_cut_is_told_once_with_its_size(data_dir, count):
    cut(data_dir, count)
    score, said = restart(data_dir)
    assert (score, f"cut short: at least {count} bytes" in said) == ("97", True)
    assert restart(data_dir) == ("97", "")


def test_files_that_are_gone_are_told(data_dir):
    shutil.rmtree(data_dir / "redis/appendonlydir")
    score, said = restart(data_dir)
    assert (score, "cut short" in said) == (None, True)


def test_folder_of_the_first_release_has_no_record_but_a_broken_write_is_told(data_dir):
    (data_dir / "redis/lengths.json").unlink()
    cut(data_dir, 5)
    score, said = restart(data_dir)
    assert (score, "in the middle of a write" in said) == ("97", True)


def test_compaction_is_no_loss_even_if_the_record_missed_it(data_dir):
    record = data_dir / "redis/lengths.json"
    before = record.read_bytes()
    with embedded_redis(data_dir) as url:
        ask(url, "BGREWRITEAOF")
        until(lambda: not list(data_dir.glob("redis/appendonlydir/appendonly.aof.1.*")))
    assert restart(data_dir) == ("98", "")
    record.write_bytes(before)
    assert restart(data_dir) == ("98", "")
