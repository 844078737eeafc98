"""A program as it is handed in: a zip file of a folder that has `agent.toml`."""

import hashlib
import io
import posixpath
import stat
import string
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.folders.command import split_command
from arena.wire.errors import ArenaError, one_line, quoted

MANIFEST = "agent.toml"
MOST_PACKED_MIB = 8
MOST_UNPACKED_MIB = 64
MOST_FILES = 2000
_LONGEST_PATH = 255
_MANIFEST_BYTES = 1 << 16
_EXAMPLE = 'command = "python solve.py {dir}"'


class _Manifest(Struct, forbid_unknown_fields=True):
    command: Annotated[str, Meta(max_length=4096)]


class File(Struct, frozen=True):
    content: bytes
    is_executable: bool


class Program(Struct, frozen=True):
    """`files` are by their paths, none of which leaves the folder. A link has become a copy."""

    arguments: list[str]
    files: dict[str, File]

    def write(self, folder: Path) -> None:
        """Make the files in an empty folder."""
        for name, file in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(0o755 if file.is_executable else 0o644)


def checked_hash(archive: bytes) -> str:
    """The SHA-256 of an archive. Raises `ArenaError` as `unpack` does."""
    unpack(archive)
    return hashlib.sha256(archive).hexdigest()


def pack(folder: Path) -> bytes:
    """The folder's archive, without `__pycache__` and names that start with a dot.

    The same files give the same bytes, whenever they were saved. Raises `ArenaError` as `unpack` does.
    """
    if not folder.is_dir():
        raise ArenaError(f"{folder} is not a folder. Hand in the folder that has {MANIFEST}.")
    buffer, size = io.BytesIO(), 0
    try:
        with zipfile.ZipFile(buffer, "w") as archive:
            for count, path in enumerate(_files_in(folder, folder), 1):
                status = path.stat()
                size += status.st_size
                _require_within_limits(count, size)
                member = zipfile.ZipInfo(path.relative_to(folder).as_posix())
                member.external_attr = (stat.S_IFREG | 0o644 | status.st_mode & stat.S_IXUSR) << 16
                archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise ArenaError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None
    unpack(buffer.getvalue())
    return buffer.getvalue()


def unpack(archive: bytes) -> Program:
    """Read an archive into memory.

    Raises `ArenaError` if it is too large, has a path or a link that leaves it, or has no good `agent.toml`.
    """
    if len(archive) > MOST_PACKED_MIB << 20:
        raise ArenaError(
            f"The archive is too large: {len(archive):,} bytes, and the limit is {MOST_PACKED_MIB} MiB."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            files = _read_files(opened)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError) as error:
        raise ArenaError(f"The archive cannot be read as a zip file: {one_line(error)}.") from None
    return Program(_command_in(files), files)


def _files_in(folder: Path, top: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        name = _checked_path(path.relative_to(top).as_posix())
        if path.is_symlink():
            if not path.is_file() or not path.resolve().is_relative_to(top.resolve()):
                raise _bad_link(name)
            yield path
        elif path.is_dir():
            yield from _files_in(path, top)
        elif path.is_file():
            yield path
        else:
            raise _not_a_file(name)


def _read_files(archive: zipfile.ZipFile) -> dict[str, File]:
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    _require_within_limits(len(members), sum(member.file_size for member in members))
    files: dict[str, File] = {}
    links: dict[str, str] = {}
    for member in members:
        name, mode = _checked_path(member.filename), member.external_attr >> 16
        if name in files or name in links:
            raise ArenaError(f"The archive has {quoted(name)} twice.")
        if stat.S_ISLNK(mode):
            links[name] = _content_of(archive, member).decode()
        elif stat.S_IFMT(mode) in (0, stat.S_IFREG):
            files[name] = File(_content_of(archive, member), bool(mode & stat.S_IXUSR))
        else:
            raise _not_a_file(name)
    files |= {name: _linked_file(name, target, files) for name, target in links.items()}
    _require_within_limits(len(files), sum(len(file.content) for file in files.values()))
    _check_folders(files)
    return files


def _check_folders(files: dict[str, File]) -> None:
    folders: set[str] = set()
    for name in files:
        folders.update(map(str, PurePosixPath(name).parents[:-1]))
        if len(folders) > MOST_FILES:
            raise ArenaError(f"The program has too many folders: the limit is {MOST_FILES:,}.")
    if both := folders & files.keys():
        raise ArenaError(f"The archive has {quoted(min(both))} both as a file and as a folder.")


def _content_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # zipfile bounds what it inflates only for these methods, and only if it is given a size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ArenaError(f"{quoted(member.filename)} must be stored or deflated, as `zip` does by default.")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _checked_path(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or path.parts[0].endswith(":"):
        raise ArenaError(f"The path {quoted(name)} leaves the program's folder.")
    if not name.isprintable() or len(name.encode()) > _LONGEST_PATH:
        raise ArenaError(
            f"The path {quoted(name)} must be printable, and at most {_LONGEST_PATH} bytes long."
        )
    return str(path)


def _linked_file(name: str, target: str, files: dict[str, File]) -> File:
    linked = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
    if linked not in files:
        raise _bad_link(name)
    return files[linked]


def _require_within_limits(count: int, size: int) -> None:
    if count > MOST_FILES:
        raise ArenaError(f"The program has too many files: the limit is {MOST_FILES:,}.")
    if size > MOST_UNPACKED_MIB << 20:
        raise ArenaError(f"The program is too large unpacked: the limit is {MOST_UNPACKED_MIB} MiB.")


def _bad_link(name: str) -> ArenaError:
    return ArenaError(f"The link {quoted(name)} leaves the program's folder, or leads to no file in it.")


def _not_a_file(name: str) -> ArenaError:
    return ArenaError(
        f"{quoted(name)} is a device, a pipe or a socket. A program has only files and folders."
    )


def _command_in(files: dict[str, File]) -> list[str]:
    if MANIFEST not in files:
        raise ArenaError(f"The program has no {MANIFEST} at its top. It needs a line such as: {_EXAMPLE}")
    content = files[MANIFEST].content
    if len(content) > _MANIFEST_BYTES:
        raise ArenaError(f"{MANIFEST} is too large: the limit is {_MANIFEST_BYTES:,} bytes.")
    try:
        manifest = msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), _Manifest)
    except UnicodeDecodeError:
        raise ArenaError(f"{MANIFEST} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise ArenaError(
            f"{MANIFEST} cannot be read: {one_line(error)}. It needs a line such as: {_EXAMPLE}"
        ) from None
    for character in manifest.command:
        if not character.isprintable() and character not in string.whitespace:
            raise ArenaError(f"The command in {MANIFEST} has an invisible character, U+{ord(character):04X}.")
    return split_command(manifest.command)
