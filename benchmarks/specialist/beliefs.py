"""From what each cell says, and the grouping of rows, to beliefs about every true value."""

from collections.abc import Mapping

import numpy as np

from arena.table.column import Indexes
from benchmarks.specialist.arrays import (
    Floats,
    from_logs,
    normalised,
    parents,
    renumbered,
    sum_by,
    sum_of_others,
)
from benchmarks.specialist.emails import Emails
from benchmarks.specialist.events import Timelines
from benchmarks.specialist.vocabulary import HEIGHTS, SHORTEST, Vocabulary

_ADDRESS = ("house_number", "street", "postcode", "town", "rent")
# The shares of households that move, and of people who change job, change name, and bear the household's.
_MOVING, _NEW_JOB, _NEW_NAME, _SHARING = 0.35, 0.12, 0.05, 0.9


class Beliefs:
    """By column: `final` for each person's true value, and `seen` for what each row's source saw."""

    def __init__(
        self,
        logs: Mapping[str, Floats],
        vocabularies: Mapping[str, Vocabulary],
        people: Indexes,
        households: Indexes,
        looked_on: Floats,
    ) -> None:
        """`logs` has, by column, each row's log likelihood of every value of the vocabulary."""
        self.final: dict[str, Floats] = {}
        self.seen: dict[str, Floats] = {}
        self._logs = logs
        self._vocabularies = vocabularies
        self._people = people
        self._households = households
        self._household_of = parents(people, households)
        self._looked_on = looked_on
        self._infer_address()
        self._infer_employer()
        self._infer_sex(self._infer_names())
        self._set("born", self._alone("born", people))
        phones = self._alone("phone", households)
        self.final["phone"], self.seen["phone"] = phones[self._household_of], phones[households]

    def without_own_cell(self, name: str) -> Floats:
        """For each row, `seen` as it would be if the row's own cell had not been read."""
        return normalised(self.seen[name] * np.exp(-self._logs[name]))

    def _likelihoods(self, name: str, groups: Indexes) -> Floats:
        return from_logs(sum_by(groups, self._logs[name]))

    def _alone(self, name: str, groups: Indexes) -> Floats:
        """Beliefs about each group from one column only."""
        likelihoods = self._likelihoods(name, groups)
        return normalised(likelihoods * self._vocabularies[name].popularity(likelihoods))

    def _set(self, name: str, weights: Floats) -> None:
        self.final[name] = normalised(weights)
        self.seen[name] = self.final[name][self._people]

    def _infer_address(self) -> None:
        columns = []
        for name in ("house_number", "street", "postcode", "rent"):
            priors = self._vocabularies[name].popularity(self._likelihoods(name, self._households))
            columns.append((self._logs[name], priors.mean(axis=0)))
        is_stale = Timelines(self._households, self._looked_on, _MOVING).stale_rows(columns)
        homes = renumbered(2 * self._households + is_stale)
        latest = parents(self._households[~is_stale], homes[~is_stale])[self._household_of]
        found = {name: self._alone(name, homes) for name in _ADDRESS}
        postcode, town = self._likelihoods("postcode", homes), self._likelihoods("town", homes)
        own_street, own_postcode = found["street"], found["postcode"]
        for _ in range(2):
            by_street = _predicted(own_street, found["street"], found["postcode"], 0.05)
            by_postcode = _predicted(own_postcode, found["postcode"], found["street"], 0.3)
            towns = _predicted(own_street, found["street"], found["town"], 0.05)
            towns *= _predicted(normalised(postcode * by_street), found["postcode"], found["town"], 0.3)
            by_town = _predicted(
                normalised(town * found["town"].mean(axis=0)), found["town"], found["postcode"], 0.5
            )
            found["postcode"] = normalised(postcode * by_street * np.sqrt(by_town / by_town.mean(axis=0)))
            found["street"] = normalised(own_street * (0.02 + by_postcode / by_postcode.mean(axis=0)))
            found["town"] = normalised(town * towns)
        for name in _ADDRESS:
            self.final[name], self.seen[name] = found[name][latest], found[name][homes]

    def _infer_employer(self) -> None:
        priors = self._vocabularies["employer"].popularity(self._likelihoods("employer", self._people))
        jobs = Timelines(self._people, self._looked_on, _NEW_JOB)
        self.final["employer"], self.seen["employer"] = jobs.beliefs(self._logs["employer"], priors, priors)

    def _infer_names(self) -> Floats:
        """Settle family names and emails, and return beliefs about given names."""
        vocabularies, logs, household_of = self._vocabularies, self._logs["family_name"], self._household_of
        popular = vocabularies["family_name"].popularity(self._likelihoods("family_name", self._households))
        popular = normalised(popular + 0.01 * self._alone("family_name", self._people).mean(axis=0))[
            household_of
        ]
        marriages = Timelines(self._people, self._looked_on, _NEW_NAME)
        own = marriages.beliefs(logs, popular, popular)[0] / popular

        house_name = _house_names(own, popular, household_of)
        given = self._alone("given_name", self._people)
        likelihoods = self._likelihoods("email", self._people)
        emails = Emails(*(vocabularies[name].values for name in ("email", "given_name", "family_name")))
        family = normalised(own * (_SHARING * house_name + (1 - _SHARING) * popular))
        clues = emails.clues(likelihoods, given, family, normalised(house_name * (own + 0.1)), household_of)
        self._set("email", likelihoods * clues.email)

        # Relatives often show one address between them, so their clues are averaged and not multiplied.
        by_email = sum_by(household_of, clues.house_name)[household_of]
        own = normalised(own * clues.family_name * popular) / popular
        house_name = normalised(_house_names(own, popular, household_of) * by_email)
        priors = normalised((_SHARING * house_name + (1 - _SHARING) * popular) * clues.family_name)
        self.final["family_name"], self.seen["family_name"] = marriages.beliefs(logs, popular, priors)
        return normalised(given * clues.given_name)

    def _infer_sex(self, given: Floats) -> None:
        """A given name nearly fixes the sex, and the sex shifts the height."""
        by_sex = _height_chances(self._vocabularies["height_cm"])
        heights = self._likelihoods("height_cm", self._people)
        sex = self._likelihoods("sex", self._people) * self._vocabularies["sex"].chances()
        own = normalised(sex * (heights @ by_sex.T))
        by_name = _predicted(given, given, own, 0.4)
        by_name = _predicted(given, given, normalised(own * by_name), 0.4)
        self._set("sex", own * by_name)
        self._set("height_cm", heights * (normalised(sex * by_name) @ by_sex))
        usual_sex = normalised(given.T @ own + 0.3)
        self._set("given_name", given * (own @ usual_sex.T))


def _house_names(own: Floats, popular: Floats, households: Indexes) -> Floats:
    """For each person, the household's name as relatives show it. `own` has likelihood ratios."""
    return normalised(popular * from_logs(sum_of_others(households, np.log(_SHARING * own + 1 - _SHARING))))


def _height_chances(heights: Vocabulary) -> Floats:
    """For each value of the vocabulary of sexes, the probability of each height."""
    chances = np.full((2 + len(SHORTEST), len(heights.values)), 1e-9, np.float32)
    for sex, least in enumerate(SHORTEST.values(), 2):
        for extra, count in HEIGHTS.items():
            chances[sex, heights.places[least + extra]] = count
    return normalised(chances)


def _predicted(asked: Floats, keys: Floats, values: Floats, smoothing: float) -> Floats:
    """For each record, the value that other records have if their key is the one `asked` for.

    `keys` and `values` are beliefs about every record. `smoothing` is the weight of the overall frequencies.
    """
    shares = asked / (np.maximum(keys.sum(axis=0) - keys, 0) + smoothing)
    counts = shares @ (keys.T @ values) - (shares * keys).sum(axis=1, keepdims=True) * values
    overall = normalised(np.maximum(values.sum(axis=0) - values, 0) + 1e-3)
    return normalised(np.maximum(counts, 0) + smoothing * shares.sum(axis=1, keepdims=True) * overall)
