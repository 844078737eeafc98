"""Reading what a host writes: a tournament's TOML file, a list of entrants, a time, a duration."""

import re
from datetime import date, datetime, time
from pathlib import Path

import msgspec

from arena.drops.tasks.loader import read_toml
from arena.tournament.rounds import naming_key
from arena.wire.errors import ArenaError, one_line, quoted
from arena.wire.hosting import TournamentSpec

_SECONDS_IN = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_SPAN = re.compile(
    r"\s*([0-9]+(?:\.[0-9]+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"
)


def read_tournament(path: Path) -> TournamentSpec:
    """A `TournamentSpec`, except that a round may have a `duration` such as "90m" for its `duration_s`."""
    document = read_toml(path)
    try:
        if "starts_at" in document:
            with naming_key("starts_at"):
                document["starts_at"] = read_moment(document["starts_at"])
        for index, each in enumerate(document["rounds"] if isinstance(document.get("rounds"), list) else ()):
            if isinstance(each, dict) and "duration" in each:
                with naming_key(f"rounds[{index}].duration"):
                    if "duration_s" in each:
                        raise ArenaError("A round has `duration` or `duration_s`, not both.")
                    each["duration_s"] = read_duration(str(each.pop("duration")))
        return msgspec.convert(document, TournamentSpec)
    except msgspec.ValidationError as error:
        raise ArenaError(f"{path}: {one_line(str(error).replace('$.', ''))}.") from None
    except ArenaError as error:
        raise ArenaError(f"{path}: {error.message}") from None


def read_moment(written: object) -> datetime:
    """A time without a zone is refused: the host's, the server's and the entrants' may all differ."""
    text = written.isoformat() if isinstance(written, date | time) else str(written).strip()
    try:
        moment = datetime.fromisoformat(re.sub(r"\s*(UTC|z)$", "Z", text))
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        raise ArenaError(f"{quoted(text)} is not a time with its zone, such as 2031-03-01T09:00:00+01:00.")
    return moment


def read_duration(text: str) -> float:
    if not text.strip() or _SPAN.sub("", text.lower()):
        raise ArenaError(f'{quoted(text)} is not a duration with its unit, such as "45s", "1h30m" or "2d".')
    return sum(float(amount) * _SECONDS_IN[unit[0]] for amount, unit in _SPAN.findall(text.lower()))
