"""Files that a host sends from a browser, and what is made of them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.wire.hosting import Invitation, TaskInfo


class Reading(Struct, frozen=True, forbid_unknown_fields=True):
    """How to read a file that leaves it open. Each field is the command line's flag of that name."""

    encoding: str | None = None
    delimiter: str | None = None
    header_row: Annotated[int, Meta(ge=0)] | None = None
    sheet: str | None = None
    last_row: Annotated[int, Meta(ge=1)] | None = None
    quote: str | None = None
    escape: str | None = None
    empty_rows: Literal["skip", "keep"] | None = None
    pad_rows: bool = False


class UploadedFile(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=255, description="With its ending")]
    content: Annotated[bytes, Meta(description="In base64")]


class RosterFile(Struct, frozen=True, forbid_unknown_fields=True):
    file: UploadedFile
    column: Annotated[str | None, Meta(description="Of the names, if its heading does not say so")] = None
    reading: Reading = Reading()


class RosterTokens(Struct, frozen=True):
    invitations: list[Invitation]
    csv: Annotated[str, Meta(description="The file's rows with a `token` column, to save")]
    notes: Annotated[list[str], Meta(description="What was skipped or assumed in the file")]


class TaskImport(Struct, frozen=True, forbid_unknown_fields=True):
    """The arguments of `arena task import`."""

    id: str
    file: Annotated[
        UploadedFile, Meta(description="A clean table; or a dirty one, with `truth` or `no_truth`")
    ]
    truth: UploadedFile | None = None
    no_truth: bool = False
    public: bool = False
    expert: bool = False
    packs: Annotated[
        tuple[UploadedFile, ...], Meta(max_length=20, description="With `expert`: packs of your own changes")
    ] = ()
    reading: Reading = Reading()


class ImportedTask(Struct, frozen=True):
    task: TaskInfo
    summary: Annotated[str, Meta(description="Its size and its errors, in words")]
    notes: Annotated[
        list[str], Meta(description="What was skipped or assumed, and signs that it is not clean")
    ]
