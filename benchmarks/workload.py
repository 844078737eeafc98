"""What every benchmark plays: a fresh drop, a dozen operations that each change it, and a submit."""

import secrets
from typing import Any

import msgspec
from msgspec import Struct

TASK = "sales_transactions"
EDITS: list[dict[str, Any]] = [
    {"op": "standardize", "column": "product_name", "method": "trim"},
    {"op": "normalize_category", "column": "product_name"},
    {"op": "standardize", "column": "region", "method": "title_case"},
    {"op": "convert_type", "column": "quantity", "to": "int"},
    {"op": "limit_range", "column": "quantity", "min": 1, "action": "absolute"},
    {"op": "replace_pattern", "column": "unit_price", "pattern": r"[^\d.]", "replacement": ""},
    {"op": "standardize_format", "column": "unit_price", "format": "currency"},
    {"op": "infer_values", "column": "category", "by": ["product_name"]},
    {"op": "infer_values", "column": "unit_price", "by": ["product_name"]},
    {"op": "remove_duplicates", "columns": ["transaction_id"]},
    {"op": "drop_missing", "columns": ["customer_id"]},
    {"op": "fill_missing", "column": "quantity", "strategy": "median"},
]
SUBMIT: dict[str, Any] = {"op": "submit"}
STEP_FRAMES = [msgspec.json.encode({"type": "step", "data": action}) for action in (*EDITS, SUBMIT)]


class InvalidRun(Exception):
    """The work that was timed is not the work that was meant, so its figures are void."""


class _Result(Struct):
    changed: int = 0
    dropped: int = 0


class _Observation(Struct):
    result: _Result


class _Reply(Struct):
    observation: _Observation | None = None
    done: bool = False


class _Frame(Struct):
    type: str
    data: _Reply


_read_frame = msgspec.json.Decoder(_Frame).decode


def fresh_seed() -> int:
    return secrets.randbits(53)


def reset_frame(**fields: object) -> bytes:
    """A reset to a drop that no server has dealt before, unless `fields` say otherwise."""
    data = fields or {"task": TASK, "profile": "native", "seed": fresh_seed()}
    return msgspec.json.encode({"type": "reset", "data": data})


def require_observation(reply: bytes) -> None:
    if not reply.replace(b" ", b"", 1).startswith(b'{"type":"observation"'):
        raise InvalidRun(f"Expected an observation, and got {reply[:300]!r}")


def require_effect(step: int, reply: bytes) -> None:
    """`STEP_FRAMES[step]` must have changed the table or, if it is the submit, ended the episode."""
    data = _read_frame(reply).data
    if data.observation is None:
        raise InvalidRun(f"Expected an observation, and got {reply[:300]!r}")
    result = data.observation.result
    if not (data.done if step == len(EDITS) else result.changed or result.dropped):
        raise InvalidRun(f"{STEP_FRAMES[step].decode()} had no effect: {reply[:300]!r}")
