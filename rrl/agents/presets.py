"""Policy iteration under the names of its usual settings."""

from rrl.agents.policy_iteration import PolicyIteration, PolicyIterationSettings
from rrl.settings import with_defaults


class Replay(PolicyIteration):
    """Rules from experience alone. It never restarts from a state, and every episode counts."""

    Settings = with_defaults(PolicyIterationSettings, labeller="fitted_q", lists=3, derived=False)
    default_seconds = None


class Rollout(PolicyIteration):
    """Linear scores from rollouts, in the manner of CBMPI (Scherrer et al., 2015)."""

    Settings = with_defaults(
        PolicyIterationSettings,
        labeller="rollouts",
        policy_class="scores",
        discount=0.9,
        grow=False,
    )
    default_episodes, default_seconds = 32, None


class Planning(PolicyIteration):
    """Rules from a thorough search of a few given problems, for a policy that `solve` will run."""

    Settings = with_defaults(
        PolicyIterationSettings,
        labeller="search",
        discount=0.9,
        max_steps=60,
        search_steps=400_000,
        first_share=1.0,
        rounds=1000,
        lists=6,
        labels=1500,
        fit_size=20_000_000,
        trials=40,
        max_work=10**9,
        shuffle=True,
        grow=False,
        derived=False,
        persistence=4,
        max_literals=2,
        play_price=0.015,
        climb_steps=250_000,
        polish_steps=1_200_000,
        plans=120,
        rollout_steps=20_000,
        goal_first=True,
        skip_visited=True,
    )
    default_episodes, default_seconds = 20, 300


class Imitation(PolicyIteration):
    """Rules that agree with recorded decisions. It takes no step, and reads no reward."""

    Settings = with_defaults(
        PolicyIterationSettings,
        labeller="imitation",
        guide_every=0,
        labels=1200,
        rounds=4,
        patience=1,
        price=0.03,
        play_price=0.002,
        climb_steps=60_000,
    )
