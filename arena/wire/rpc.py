"""JSON-RPC 2.0, which `/mcp` speaks."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
SERVER_ERROR = -32000
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022

Id = int | str | None


class RpcCall(Struct, frozen=True):
    """Without an `id` it is a notification, which gets no reply."""

    jsonrpc: Literal["2.0"]
    method: str
    params: dict[str, Any] | None = None
    id: Id | UnsetType = UNSET


class RpcError(Struct, frozen=True):
    code: int
    message: str
    data: dict[str, Any] | UnsetType = UNSET


class RpcReply(Struct, frozen=True, kw_only=True):
    jsonrpc: Literal["2.0"] = "2.0"
    id: Id = None
    result: dict[str, Any] | UnsetType = UNSET
    error: RpcError | UnsetType = UNSET
