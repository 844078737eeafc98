"""Expert tasks: a hidden world, observed by sources that copy, lag, slip and have habits.

`observing.observe` is the way in. docs/expert-tasks.md describes the mechanism.
"""
