"""Why a model predicts what it does: SHAP values, interactions and response curves."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
