"""Tables in which several sources report on the same things, and disagree.

So many cells are wrong there that no dependency stands out. The layout gives it away: a row for each source
and subject, and values that agree within a subject far more often than by chance.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.agents import guesses
from arena.agents.evidence.fields import NOTHING, RECURRING, Field, Floats, Poll, agreement, count
from arena.agents.evidence.proposals import Context, Proposal

_LEAST_REPORTS = 3
_NEARLY_ALL = 0.9
# Two reports agree a fifth of the time if each is right a little under half of the time.
_LEAST_AGREEMENT = 0.2
_TIMES_CHANCE = 5
# Chi-squared over its degrees of freedom, which is near 1 if the sources are equally good.
_UNEQUAL = 4
_ROUNDS = 5


def disputed_values(context: Context) -> Iterator[Proposal]:
    """The value that the more reliable sources report. Sources may also differ with none of them wrong."""
    fields = context.fields
    layouts = [(source, _disputes(subject, source, fields)) for subject, source in _crossings(fields)]
    source, polls = max(layouts, key=lambda layout: _accord(layout[1]), default=(None, []))
    if source is None:
        return
    for poll in polls:
        poll = _weighed(poll, source)
        field = poll.field
        wanted = (poll.winner != NOTHING) & (field.codes != poll.winner) & ((poll.lead > 1) | ~field.known)
        for row in np.flatnonzero(wanted).tolist():
            evidence = f"{poll.evidence(row)}, and each {source.name} counts by its record"
            confidence = 0.5 + 0.35 * float(poll.lead[row] / poll.voters[row])
            yield Proposal(field.name, (row,), field.values[int(poll.winner[row])], evidence, confidence)


def _accord(polls: Sequence[Poll]) -> int:
    """The pairs of reports that agree. A disputed column can pass for the subject, but it splits groups."""
    return sum(int(poll.votes.sum()) - count(poll.voting) for poll in polls)


def _crossings(fields: Sequence[Field]) -> Iterator[tuple[Field, Field]]:
    """Each `(subject, source)` that has about one row for each of their combinations."""
    repeated = [each for each in fields if count(each.known) >= _LEAST_REPORTS * count(each.counts > 0) > 0]
    for source in filter(_could_be_a_source, repeated):
        for subject in repeated:
            pairs = subject.codes * len(source.values) + source.codes
            if count(subject.counts > 1) >= RECURRING and len(np.unique(pairs)) >= _NEARLY_ALL * len(pairs):
                yield subject, source


def _could_be_a_source(field: Field) -> bool:
    """Years, dates and other numbers order a history, in which values change without being wrong."""
    labels = [text for text, rows in zip(field.texts, field.counts.tolist(), strict=True) if rows]
    return 2 * sum(map(guesses.is_time_or_number, labels)) <= len(labels)


def _disputes(subject: Field, source: Field, fields: Sequence[Field]) -> list[Poll]:
    """Shops differ on a price with none of them wrong, so one column proves nothing."""
    polls = [
        Poll(subject, field)
        for field in fields
        if field not in (subject, source) and _is_about(subject, field)
    ]
    return polls if sum(_sources_differ(poll, source) for poll in polls) > 1 else []


def _is_about(subject: Field, field: Field) -> bool:
    within, chance = agreement(subject, field, subject.known & field.known)
    return within >= _LEAST_AGREEMENT and within >= _TIMES_CHANCE * chance


def _sources_differ(poll: Poll, source: Field) -> bool:
    """Whether sources differ in how often they are outvoted, and it is not just a few that ever are."""
    reports, misses = _record(poll, source)
    reports, misses = reports[reports > 0], misses[reports > 0]
    rate = misses.sum() / max(reports.sum(), 1)
    if not 0 < rate < 1 or 2 * count(misses > 0) <= len(reports):
        return False
    chi_squared = (np.square(misses - rate * reports) / (rate * (1 - rate) * reports)).sum()
    return bool(chi_squared >= _UNEQUAL * max(len(reports) - 1, 1))


def _weighed(poll: Poll, source: Field) -> Poll:
    """The poll once each source's vote counts by its record, and its record follows from the poll."""
    for _ in range(_ROUNDS):
        reports, misses = _record(poll, source)
        trust = (reports - misses + 1) / (reports + 2)
        poll = Poll(poll.key, poll.field, -np.log1p(-trust)[source.codes])
    return poll


def _record(poll: Poll, source: Field) -> tuple[Floats, Floats]:
    """For each source, how many of its values could be compared, and how many of those were outvoted."""
    codes, size = source.codes[source.known], len(source.values)
    reports, misses = (
        np.bincount(codes, mask[source.known], size) for mask in (poll.compared, poll.outvoted)
    )
    return reports.astype(np.float64), misses.astype(np.float64)
