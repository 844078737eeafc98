"""Comparing agents on the same drops, in process."""

from arena.eval.evaluation import evaluate
from arena.eval.merging import merge
from arena.eval.summary import Breakdown, Evaluation, summarise
from arena.eval.trials import Transcript, Trial, TrialResult, Unscored, plan_trials, run_trial

__all__ = [
    "Breakdown",
    "Evaluation",
    "Transcript",
    "Trial",
    "TrialResult",
    "Unscored",
    "evaluate",
    "merge",
    "plan_trials",
    "run_trial",
    "summarise",
]
