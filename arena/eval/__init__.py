"""Comparing agents on the same drops, in process."""

from arena.eval.evaluation import evaluate
from arena.eval.summary import Breakdown, Evaluation, summarise
from arena.eval.trials import Trial, TrialResult, plan_trials, run_trial

__all__ = [
    "Breakdown",
    "Evaluation",
    "Trial",
    "TrialResult",
    "evaluate",
    "plan_trials",
    "run_trial",
    "summarise",
]
