"""The whole method: link rows, infer the truth, learn the habits from it, and go round again."""

from collections.abc import Mapping

import numpy as np

from arena.drops.tasks.loader import BUILT_IN, load_task
from arena.drops.truth import COST_OF_A_GAP
from arena.table.column import Indexes
from arena.wire.cells import Cell
from benchmarks.specialist.arrays import Floats
from benchmarks.specialist.beliefs import Beliefs
from benchmarks.specialist.channel import Channel
from benchmarks.specialist.emails import repaired
from benchmarks.specialist.linking import Linker
from benchmarks.specialist.sources import NOBODY, Sources
from benchmarks.specialist.vocabulary import NULL, UNLISTED

TASK = "expert_people"

_CATEGORIES = ("sex", "town")
_ROUNDS = 4
_LINKING_ROUNDS = (0, 2)
_ROUNDS_WITH_PAIRS = (1, 2)
# Two rows are one person at these odds. A wrong join loses a record, so the last grouping asks for more.
_ODDS_TO_LEARN, _ODDS_TO_DROP = 1, 7


class Solver:
    """Takes the dealt table, as its cells by column."""

    def __init__(self, table: Mapping[str, list[Cell]]) -> None:
        self._sources = Sources(table["source"], table["entered_at"], table["born"])
        specs = load_task(BUILT_IN / f"{TASK}.toml").shown_tables[0].columns
        self._channels = {spec.name: Channel(spec, table, self._sources) for spec in specs if not spec.hidden}

    def solve(self) -> dict[int, dict[str, Cell]]:
        """By the place of each row to keep, its cells."""
        for number in range(_ROUNDS):
            likelihoods = self._likelihoods()
            if number in _LINKING_ROUNDS:
                self._link(likelihoods, _ODDS_TO_LEARN)
            self._learn(self._infer(likelihoods), number in _ROUNDS_WITH_PAIRS)
        likelihoods = self._likelihoods()
        self._link(likelihoods, _ODDS_TO_DROP)
        beliefs = self._infer(likelihoods)
        chosen = {name: self._choose(name, each) for name, each in beliefs.final.items()}
        kept = self._surest_rows(likelihoods, beliefs).tolist()
        return {row: {name: chosen[name][person] for name in chosen} for person, row in enumerate(kept)}

    def _likelihoods(self) -> dict[str, Floats]:
        return {name: channel.likelihoods() for name, channel in self._channels.items()}

    def _link(self, likelihoods: dict[str, Floats], least_odds: float) -> None:
        priors, codes = {}, {}
        for name, channel in self._channels.items():
            priors[name] = channel.cells.vocabulary.popularity(likelihoods[name]).mean(axis=0)
            codes[name] = channel.cells.dealt_codes
        linker = Linker(likelihoods, priors, codes, self._sources)
        self._households = linker.households()
        self._people = linker.people(self._households, least_odds)
        self._originals = self._sources.originals(self._people)
        one, other, differ = linker.moves(self._households)
        first_hand = (self._originals[one] == NOBODY) & (self._originals[other] == NOBODY)
        self._sources.fit_lags(one[first_hand], other[first_hand], differ[first_hand])

    def _infer(self, likelihoods: dict[str, Floats]) -> Beliefs:
        logs, vocabularies = {}, {}
        for name, channel in self._channels.items():
            logs[name] = np.log(likelihoods[name])
            logs[name][channel.cells.repeats_original(self._originals)] = 0
            vocabularies[name] = channel.cells.vocabulary
        looked_on = self._sources.looked_on()
        looked_on = np.where(self._originals == NOBODY, looked_on, looked_on[self._originals])
        return Beliefs(logs, vocabularies, self._people, self._households, looked_on)

    def _learn(self, beliefs: Beliefs, in_pairs: bool) -> None:
        guesses = {name: self._choose(name, seen) for name, seen in beliefs.seen.items()}
        for name, channel in self._channels.items():
            categories = [
                beliefs.final[each].argmax(axis=1)[self._people] for each in _CATEGORIES if each != name
            ]
            others = beliefs.without_own_cell(name)
            channel.find_shifts(others, self._originals, categories)
            channel.find_changes(others, self._originals, in_pairs=in_pairs)
            channel.find_habits(others, self._originals, categories, guesses[name])
        emails = self._channels["email"].cells
        emails.vocabulary.extend(map(repaired, emails.shown, guesses["given_name"], guesses["family_name"]))

    def _choose(self, name: str, beliefs: Floats) -> list[Cell]:
        """For each line of beliefs, the cell with the least expected cost."""
        costs = 1 - beliefs
        costs[:, NULL] *= COST_OF_A_GAP
        costs[:, UNLISTED] = 1
        values = self._channels[name].cells.vocabulary.values
        return [values[place] for place in costs.argmin(axis=1).tolist()]

    def _surest_rows(self, likelihoods: dict[str, Floats], beliefs: Beliefs) -> Indexes:
        """For each person, the row that is least likely to be someone else's."""
        fit = np.zeros(len(self._people))
        for name in ("given_name", "born", "height_cm", "employer", "email"):
            chances = (likelihoods[name] * beliefs.seen[name]).sum(axis=1)
            fit += np.log(chances / (likelihoods[name] @ beliefs.final[name].mean(axis=0)))
        order = np.argsort(-fit)
        return order[np.unique(self._people[order], return_index=True)[1]]
