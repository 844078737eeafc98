"""The chaos run notices a store that breaks the promise."""

from tests.test_chaos import chaos


def test_run_fails_when_redis_forgets_writes_that_it_had_answered(tmp_path):
    run = chaos("--agents 6 --faults 27 --rounds 1 --drops 1 --steps 30 --lose-writes", tmp_path)
    assert run.returncode == 1
    assert "Undisturbed: 6 agents, 180 steps" in run.stdout
    assert "FAILED" in run.stdout
