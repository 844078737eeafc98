import os
import pty
import subprocess
from contextlib import suppress

from tests.servers import ARENA, arena, environment
from tests.wire import CASE_NAMES, SUBMIT, TRIM_NAMES, Hosted, Line

MARKUP = "[red]Ada[/]"


def watch(hosted, stdout):
    command = [*ARENA, "watch", hosted.id, "--url", hosted.server.url]
    env = environment(TERM="xterm", LINES="30")
    return subprocess.Popen(command, env=env, stdout=stdout, stderr=subprocess.PIPE, text=True)


async def test_pipe_gets_plain_lines_through_a_frozen_finale_to_the_final_standings(server):
    hosted = Hosted(server, entrants=[MARKUP], frozen_rounds=1)
    watching = watch(hosted, subprocess.PIPE)
    assert watching.stdout.readline() == "Test: Waiting for the start. Entrants: 1.\n"
    hosted.start().post("extend", seconds=60)
    async with Line(server) as line:
        await line.reset(**hosted.entry(MARKUP))
        await line.step(SUBMIT)
    hosted.post("reveal").raise_for_status()
    output = watching.communicate(timeout=60)[0]
    assert output.splitlines()[1:5] == [
        "Extended, 60 s added.",
        f"{MARKUP} finished drop 1: check score 0.00 at step 1.",
        "Round 1 closed. It is frozen.",
        "Revealed.",
    ]
    assert MARKUP in output.partition("Final standings")[2]
    assert "\x1b" not in output
    assert watching.returncode == 0


async def test_terminal_gets_a_live_board_and_a_cancellation_is_a_failure(server):
    hosted = Hosted(server, {"drops": 2}, entrants=["Abe", MARKUP]).start()
    screen, terminal = pty.openpty()
    watching = watch(hosted, terminal)
    os.close(terminal)

    def frame_with(text):
        shown = ""
        while not any(text in frame for frame in shown.split("Provisional")[:-1]):
            shown += os.read(screen, 1 << 16).decode(errors="replace")
        return next(frame for frame in shown.split("Provisional") if text in frame)

    try:
        frame_with("Round 1 of 1")
        async with Line(server) as line:
            await line.reset(**hosted.entry(MARKUP))
            for action in (TRIM_NAMES, CASE_NAMES):
                await line.step(action)
        frame = frame_with("step 2")
        assert frame.index(MARKUP) < frame.index("Abe")
        assert f"{hosted.rows()[MARKUP]['check_score']:.3f}" in frame
    finally:
        hosted.post("cancel")
    with suppress(OSError):
        while os.read(screen, 1 << 16):
            pass
    os.close(screen)
    assert "cancelled" in watching.communicate(timeout=60)[1]
    assert watching.returncode == 1


def test_unknown_tournament_is_one_line(server):
    done = arena("watch", "nothing", "--url", server.url)
    assert (done.returncode, done.stderr) == (1, "arena: There is no tournament 'nothing' on this server.\n")
