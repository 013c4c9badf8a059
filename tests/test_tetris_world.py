"""The Prolog Tetris agrees with an independent simulator, move by move."""

import json
import random
import re
import subprocess
from collections.abc import Iterator

import pytest
from tetris_reference import Board, Outcome

from rrl.engine import PROLOG_FOLDER, find_swipl
from rrl.world import State
from rrl.world.loading import load_world

FEATURES = [
    "landing_height",
    "eroded_cells",
    "row_transitions",
    "column_transitions",
    "holes",
    "wells",
    "hole_depth",
    "rows_with_holes",
]

# For each state read, one line: the features of each legal action.
PRINT_FEATURES = f"""
    use_module(runtime/world), load_world('worlds/tetris.pl', World), read(States),
    forall(member(Facts, States),
           ( set_state(World, Facts), legal_actions(World, Actions),
             findall(Value,
                     ( member(drop(O, C), Actions), member(Name, [{",".join(FEATURES)}]),
                       call(World:Name, O, C, Value) ),
                     Values),
             writeln(Values) ))
"""

Step = tuple[State, dict[str, Outcome], str, float, State]


def play(width: int, height: int, moves: int) -> Iterator[Step]:
    """Play both simulators. Pure chance clears few rows, so the expert makes most moves."""
    world = load_world("tetris", width=width, height=height)
    chance = random.Random(0)
    state, board = world.start(0), Board(width, height)
    for _ in range(moves):
        piece = re.findall(r"\bpiece\((\w)\)", state.facts)[0]
        outcomes = {f"drop({o},{c})": after for (o, c), after in board.moves(piece).items()}
        action = chance.choice(state.actions) if chance.random() < 0.3 else world.expert(state)
        reward, following = world.step(state, action)
        yield state, outcomes, action, reward, following
        state, board = following, outcomes[action].board
        if state.terminal:
            state, board = world.start(), Board(width, height)


@pytest.fixture(
    scope="module",
    params=[(4, 4, 300), (6, 8, 300), (10, 10, 150), (4, 70, 200)],
    ids=["smallest", "small", "square", "taller than a machine word"],
)
def steps(request: pytest.FixtureRequest) -> list[Step]:
    return list(play(*request.param))


def test_games_clear_rows_and_end(steps: list[Step]) -> None:
    taken = [outcomes[action] for _, outcomes, action, _, _ in steps]
    assert any(outcome.cleared for outcome in taken)
    assert any(outcome.lost for outcome in taken)


def test_rules_agree(steps: list[Step]) -> None:
    for state, outcomes, action, reward, following in steps:
        expected = outcomes[action]
        columns = ",".join(map(str, expected.board.columns()))
        assert list(state.actions) == list(outcomes)
        assert f"board({expected.board.height},[{columns}])" in following.facts
        assert (reward, following.terminal) == (expected.cleared, expected.lost)


def test_features_agree(steps: list[Step]) -> None:
    lines = subprocess.run(
        [find_swipl(), "-g", PRINT_FEATURES, "-t", "halt"],
        input=f"[{','.join(state.facts for state, *_ in steps)}].\n",
        cwd=PROLOG_FOLDER,
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()
    for (state, outcomes, *_), line in zip(steps, lines, strict=True):
        expected = [after.features[name] for after in outcomes.values() for name in FEATURES]
        assert json.loads(line) == expected, state.facts
