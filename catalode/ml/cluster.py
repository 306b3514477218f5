"""Running whatever goes through `catalode.ml.parallel` on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

from catalode.errors import CatalodeError, require_extra
from catalode.version import __version__

_PATIENCE_S = 10


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Within the block, folds, searches and screening chunks go to the scheduler's workers.

    With no address, they stay on this machine. The results are the same either way.
    """
    if not scheduler:
        yield
        return
    distributed = require_extra("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CatalodeError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_S)
            versions = set(client.run(_version).values())
        except TimeoutError:
            raise CatalodeError(f"No worker has joined. Run: dask worker {scheduler}") from None
        except ImportError:
            versions = {"none"}
        if others := versions - {__version__}:
            raise CatalodeError(
                f"Every worker needs Catalode {__version__}, but one has {min(others)}."
            )
        with joblib.parallel_config(backend="dask", client=client):
            yield


def _version() -> str:
    return __version__
