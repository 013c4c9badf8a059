"""Policies: acting, explaining, saving and scoring. Each kind imported here can be loaded."""

from rrl.policy.base import Policy
from rrl.policy.evaluation import Evaluation, evaluate
from rrl.policy.linear import LinearPolicy
from rrl.policy.loading import load_policy
from rrl.policy.lookahead import LookaheadPolicy
from rrl.policy.p_trees import PTreePolicy
from rrl.policy.rules import RulePolicy
from rrl.policy.tables import TablePolicy
from rrl.policy.trees import TreePolicy

__all__ = [
    "Evaluation",
    "LinearPolicy",
    "LookaheadPolicy",
    "PTreePolicy",
    "Policy",
    "RulePolicy",
    "TablePolicy",
    "TreePolicy",
    "evaluate",
    "load_policy",
]
