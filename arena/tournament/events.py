"""What everyone is told of a tournament and its moves."""

from arena.tournament.plan import Plan
from arena.tournament.state import Move, State
from arena.wire import feed
from arena.wire.hosting import Act, Change, Standings, TournamentInfo

_RANKING: set[Change] = {"disqualified", "reinstated", "round_opened", "round_closed", "revealed", "amended"}
# Whole standings at every join would make the feed grow with the square of the field.
_MOST_RANKED_AT_A_JOIN = 200


def describe(plan: Plan, state: State) -> TournamentInfo:
    return TournamentInfo(
        id=plan.id,
        name=plan.name,
        commitment=plan.commitment,
        rounds=plan.rounds,
        phase=state.phase,
        round=state.round,
        deadline=state.deadline,
        entrants=state.competing,
        created_at=plan.created_at,
        starts_at=state.starts_at,
        remaining_s=state.remaining_s,
        frozen_rounds=plan.frozen_rounds,
        revealed=state.revealed,
        join_code_offered=state.takes_join_code(plan),
        private=plan.private,
        published=state.is_published(plan),
        disqualified=state.disqualified,
        amendments=state.amendments,
        series=plan.series,
        unlisted=state.unlisted,
        overdue=state.overdue,
    )


def carries_standings(move: Move) -> bool:
    if move.old_names:
        return False
    if not move.acts:
        return move.state.live_results > 0
    change = move.acts[-1].change
    return change in _RANKING or (
        change == "entrant_joined" and move.state.entrants <= _MOST_RANKED_AT_A_JOIN
    )


def events(plan: Plan, move: Move, standings: Standings | None) -> list[feed.FeedEvent]:
    """One event for each act. `standings` are the public ones after the move, if it `carries_standings`."""
    info = describe(plan, move.state)
    if move.announcement is not None:
        return [feed.Announced(announcement=move.announcement)]
    # A renaming empties the feed, so every spectator gets a new snapshot in place of its events.
    if not move.acts or move.old_names:
        return [feed.Updated(tournament=info, standings=standings)]
    last = move.acts[-1]
    return [
        _event(act, info, standings if act is last or act.change in _RANKING else None) for act in move.acts
    ]


def _event(act: Act, info: TournamentInfo, standings: Standings | None) -> feed.FeedEvent:
    match act:
        case Act(change="entrant_joined", name=str(name)):
            return feed.EntrantJoined(name=name, tournament=info, standings=standings)
        case Act(change="round_opened", round=int(number)):
            assert info.deadline is not None
            return feed.RoundOpened(
                round=number, deadline=info.deadline, tournament=info, standings=standings
            )
        case Act(change="round_sealed", round=int(number)):
            return feed.RoundSealed(round=number, tournament=info)
        case Act(change="round_closed", round=int(number)):
            assert standings is not None
            return feed.RoundClosed(round=number, tournament=info, standings=standings)
    return feed.TournamentChanged(act=act, tournament=info, standings=standings)
