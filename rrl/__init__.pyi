from .agents import Agent
from .engine import set_inference_limit
from .errors import PrologError, RRLError
from .experiments import Comparison, compare, report
from .experiments.checkout import bench
from .experiments.scaling import Scaling, evaluate_sizes
from .experiments.studies import reproduce
from .features import Language
from .induction.induce import induce
from .induction.tg import TG
from .induction.tilde import Tilde, TildeSettings
from .induction.tree import Tree
from .policy import (
    Evaluation,
    LinearPolicy,
    LookaheadPolicy,
    Policy,
    PTreePolicy,
    RulePolicy,
    TablePolicy,
    TreePolicy,
    evaluate,
    load_policy,
)
from .policy.contrast import Contrast, evaluate_against
from .policy.explanation import Explanation
from .policy.lookahead import load_model
from .policy.model import Model
from .policy.network import grounded_network
from .policy.p_trees import draw_p_tree, q_policy
from .policy.rddl import rddl_agent
from .progress import Progress
from .runs.agreement import Agreement, agreement
from .runs.checking import check
from .runs.diagnosis import diagnose
from .runs.recording import record
from .runs.solving import Plan, Stuck, solve
from .runs.summary import Summary, summarize
from .runs.train import Run, train
from .runs.verifying import Verification, verify
from .viewing.playing import play_at_keyboard
from .viewing.watching import watch
from .world import Episode, State, World, play
from .world.gym_env import WorldEnv
from .world.gym_world import from_gymnasium
from .world.loading import load_world
from .world.pddl import load_pddl, load_plans
from .world.rddl import load_rddl
from .world.traces import load_traces, save_traces

__all__ = [
    "TG",
    "Agent",
    "Agreement",
    "Comparison",
    "Contrast",
    "Episode",
    "Evaluation",
    "Explanation",
    "Language",
    "LinearPolicy",
    "LookaheadPolicy",
    "Model",
    "PTreePolicy",
    "Plan",
    "Policy",
    "Progress",
    "PrologError",
    "RRLError",
    "RulePolicy",
    "Run",
    "Scaling",
    "State",
    "Stuck",
    "Summary",
    "TablePolicy",
    "Tilde",
    "TildeSettings",
    "Tree",
    "TreePolicy",
    "Verification",
    "World",
    "WorldEnv",
    "agreement",
    "bench",
    "check",
    "compare",
    "diagnose",
    "draw_p_tree",
    "evaluate",
    "evaluate_against",
    "evaluate_sizes",
    "from_gymnasium",
    "grounded_network",
    "induce",
    "load_model",
    "load_pddl",
    "load_plans",
    "load_policy",
    "load_rddl",
    "load_traces",
    "load_world",
    "play",
    "play_at_keyboard",
    "q_policy",
    "rddl_agent",
    "record",
    "report",
    "reproduce",
    "save_traces",
    "set_inference_limit",
    "solve",
    "summarize",
    "train",
    "verify",
    "watch",
]
