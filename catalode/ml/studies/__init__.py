"""Studies of a model on a task's rows: what more data would bring, and where it fails."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(
    __name__,
    select="features.select",
    learning_curve="learning",
    leave_clusters_out="clusters",
    binned="errors",
)
