"""Expert tasks: a hidden world, observed by sources that copy, lag, slip and have habits.

`world.make_world` and then `observing.observe` make a drop. docs/expert-tasks.md describes the mechanism.
"""
