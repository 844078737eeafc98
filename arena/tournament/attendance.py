"""Who is playing the round in play, and who is stuck or absent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from arena.tournament.plan import Plan
from arena.tournament.state import Entrant, State
from arena.wire.entrants import Activity, Attendance, EntrantStatus
from arena.wire.feed import Progress


def attendance(
    plan: Plan,
    state: State,
    entrants: Sequence[Entrant],
    progress: Iterable[Progress],
    now: float,
    idle_s: float,
) -> Attendance:
    """An entrant with drops left is stuck once it has taken no step for `idle_s` seconds."""
    by_name: dict[str, list[Progress]] = defaultdict(list)
    for each in progress:
        by_name[each.name].append(each)
    statuses = []
    for entrant in entrants:
        own = by_name[entrant.name]
        last_seen = max((each.at for each in own if each.at is not None), default=None)
        is_idle = last_seen is None or now - last_seen >= idle_s
        status = EntrantStatus(
            name=entrant.name,
            columns=entrant.columns,
            activity=_activity(plan, state, entrant, own, is_idle),
            drops_begun=len(own),
            drops_finished=sum(each.done for each in own),
            last_seen=last_seen,
            reason=entrant.reason,
        )
        statuses.append(status)
    return Attendance(round=state.round, now=now, entrants=statuses)


def _activity(plan: Plan, state: State, entrant: Entrant, own: Sequence[Progress], is_idle: bool) -> Activity:
    if entrant.name in state.disqualified:
        return "disqualified"
    if state.round == 0:
        return "waiting"
    if not own:
        return "absent"
    if sum(each.done for each in own) == plan.round(state.round).drops:
        return "finished"
    return "stuck" if is_idle else "playing"
