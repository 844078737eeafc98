import pytest

from benchmarks import ladder


@pytest.mark.slow
def test_the_ladder_lists_each_agent_the_ceiling_and_what_cost_is_left(capsys):
    ladder.main(["--seeds", "1", "--task", "expert_people", "--only", "--agent", "idle", "--agent", "voter"])
    scores, remains = (
        dict(line.strip("| ").split(" | ") for line in table.splitlines()[2:])
        for table in capsys.readouterr().out.split("\n\n")
    )
    assert list(scores) == ["idle", "voter", "ceiling"]
    assert 0 == float(scores["idle"]) < float(scores["voter"]) < float(scores["ceiling"])
    assert sum(int(share.rstrip("%")) for share in remains.values()) == pytest.approx(100, abs=5)
