"""Pictures, `rrl watch` and `rrl play`."""

import os
import pty
import select
import subprocess
import sys
import termios

import pytest
from PIL import Image, ImageColor
from support import LAMPS, PROJECT, cli

import rrl
from rrl.runs.recording import record
from rrl.viewing.drawing import keys, picture
from rrl.viewing.playing import play_at_keyboard
from rrl.viewing.watching import watch
from rrl.world.traces import load_traces

FIXTURE = PROJECT / "tests" / "fixtures" / "format-1.trace"


@pytest.mark.parametrize("size", [2, 9, 40])
def test_each_block_is_drawn_on_its_support(blocks, size):
    world = blocks.with_parameters(blocks=size)
    state = world.start(size)
    sprites = picture(world, state).sprites
    cells = {(sprite.x, sprite.y): sprite.label or "floor" for sprite in sprites}
    drawn = {f"on({top},{cells[x, y + 1]})" for (x, y), top in cells.items() if top != "floor"}
    assert len(cells) == len(sprites)
    assert len(drawn) == size
    assert all(fact in state.facts for fact in drawn)


def test_a_trace_is_watched_as_text():
    result = cli("watch", FIXTURE, "--episodes", 1)
    assert result.returncode == 0, result.stderr
    last = [line.rstrip() for line in result.stdout.splitlines()][-6:]
    assert last[:3] == ["    b", "a   c", "▒▒▒▒▒▒"]
    assert last[3:] == [
        "goal: on(b,c)",
        "episode 1, step 3, return 1: solved",
        "move(b,c), reward 1",
    ]


@pytest.mark.parametrize(
    ("name", "colour"),
    [("blocks", "darkorange"), ("digger", "springgreen"), ("tetris", "slategray")],
)
def test_a_gif_has_a_frame_for_each_state(name, colour, tmp_path):
    episodes = watch(name, max_steps=3, gif=tmp_path / "film.gif")
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames == len(episodes[0].transitions) + 1
        film.seek(1)
        colours = film.convert("RGB").getcolors()
    wanted = ImageColor.getrgb(colour)
    close = (
        n for n, got in colours if max(abs(a - b) for a, b in zip(got, wanted, strict=True)) < 9
    )
    assert sum(close) > 500


def test_a_world_with_no_picture_is_shown_as_its_facts(write_world, tmp_path, capsys):
    path, trace = write_world(LAMPS, "lamps.pl"), tmp_path / "lamps.trace"
    record(rrl.load_world(path), episodes=1, random_moves=1, out=trace)
    with pytest.raises(rrl.RRLError, match=r"lamps\.trace:4: .*--world"):
        watch(trace)
    episodes = watch(trace, world=path)
    assert "off(1), off(2), off(3)" in capsys.readouterr().out
    watch(path, episodes, gif=tmp_path / "facts.gif")
    with Image.open(tmp_path / "facts.gif") as film:
        assert film.n_frames > 3


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        ("sprite(0, 0, star, red, '').", r"world\.pl:18: .*square, circle or diamond"),
        ("sprite(0, 0.5, square, red, '').", r"world\.pl:18: .*two integers"),
        ("sprite(0, 0, square, rouge, '').", "rouge, which is not a CSS colour"),
        ("sprite(X, 0, square, red, '') :- member(X, [0, 9999]).", "more than 1,100"),
        ("caption(Text) :- missing(Text).", r"world\.pl:18: missing/1"),
    ],
)
def test_a_faulty_picture_is_refused(write_world, clause, cause):
    world = rrl.load_world(write_world(LAMPS + clause))
    with pytest.raises(rrl.RRLError, match=cause):
        watch(world, record(world, episodes=1, random_moves=1))


def test_a_key_takes_its_first_legal_action(write_world):
    bindings = "key(p, press(9)). key(p, press(L)) :- off(L). key(2, repair(2)). key(x, fly)."
    world = rrl.load_world(write_world(LAMPS + bindings))
    assert keys(world, world.start(0)) == {"p": "press(1)", "2": "repair(2)"}


def test_a_world_with_no_keys_is_played_from_a_menu(write_world, tmp_path, monkeypatch, capsys):
    world = rrl.load_world(write_world(LAMPS), lamps=1)
    (tmp_path / "typed").write_text("7\nrepair( 1 )\r\n1\n\nrepax\bir(1).\n")
    with (tmp_path / "typed").open() as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        played = play_at_keyboard(world, tmp_path / "t.trace")
    actions = [[step.action for step in episode.transitions] for episode in played]
    assert actions == [["repair(1)", "press(1)"], ["repair(1)"]]
    assert load_traces(tmp_path / "t.trace", world) == played
    assert "7 is not a legal move" in capsys.readouterr().out


@pytest.mark.parametrize("leaving", [b"q", b"\x1b"])
def test_digger_is_played_in_a_terminal(tmp_path, leaving):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    command = sys.executable, "-m", "rrl", "play", "digger", "-p", "level=1"
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}

    def expect(text):
        shown = b""
        while text not in shown:
            assert select.select([ours], [], [], 120)[0], shown
            shown += os.read(ours, 65536)

    game = subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}, **ends)
    try:
        expect(b"Esc: save")
        os.write(ours, b"\x1b[Az\x1b[Dw")
        expect(b"step 3")
        os.write(ours, leaving)
        expect(b"Saved 1 episode")
        assert game.wait(120) == 0
        assert termios.tcgetattr(theirs) == before
    finally:
        game.kill()
        os.close(ours)
        os.close(theirs)
    (episode,) = load_traces(tmp_path / "digger.trace", rrl.load_world("digger"))
    actions = [step.action for step in episode.transitions]
    assert actions == ["moveOne(up)", "moveOne(left)", "shoot(up)"]
