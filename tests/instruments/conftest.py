import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture
def export(tmp_path):
    def write(header, columns=(), separator=",", name="export.txt"):
        rows = (separator.join(map(str, row)) for row in zip(*columns, strict=True))
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join([header, *rows]), encoding="utf-8")
        return tmp_path / name

    return write
