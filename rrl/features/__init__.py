"""From a bias, to candidate tests and numeric features, to their values on examples."""

from rrl.features.bias import Bias, Mode
from rrl.features.candidates import Candidate, Language
from rrl.features.matrix import FeatureMatrix
from rrl.features.packs import Case, Pack

__all__ = ["Bias", "Candidate", "Case", "FeatureMatrix", "Language", "Mode", "Pack"]
