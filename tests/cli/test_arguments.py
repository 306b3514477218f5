import sys

import click
import pytest

from catalode.cli import cli as group
from catalode.cli import main
from catalode.cli.root import Patterns
from tests.cli.test_help import groups


def test_on_windows_text_stays_as_typed_and_patterns_find_files(store, tmp_path, monkeypatch):
    for name, formula in (("a", "TiFe"), ("b", "LaNi5")):
        (tmp_path / f"{name}.csv").write_text(f"formula,enthalpy_kj_mol\n{formula},30\n")
    monkeypatch.chdir(tmp_path)
    words = ["catalode", "--db", str(store.path), "ingest", "hydrides", "*.csv", "--why", "a*"]
    monkeypatch.setattr(sys, "argv", words)
    monkeypatch.setattr(click.core, "os", type("os", (), vars(click.core.os) | {"name": "nt"}))
    with pytest.raises(SystemExit, match="0"):
        main()
    assert (store.log()["why"].to_list(), store.sources().height) == (["a*"], 2)


def test_every_list_of_files_takes_patterns():
    lists = [
        argument
        for _, parent in groups(group)
        for command in parent.commands.values()
        for argument in command.params
        if argument.nargs == -1 and isinstance(argument.type, click.Path)
    ]
    assert lists and all(isinstance(it, Patterns) for it in lists)
