import click

from catalode.cli import cli as group
from catalode.cli.root import SECTIONS, summary


def groups(command=group, words=()):
    yield words, command
    for word, child in command.commands.items():
        if isinstance(child, click.Group):
            yield from groups(child, (*words, word))


def test_every_command_stands_in_one_section():
    assert sorted(" ".join(SECTIONS.values()).split()) == sorted(group.commands)


def test_every_summary_is_a_whole_sentence_on_one_line(cli):
    for words, parent in groups():
        text = cli(*words, "--help").stdout
        lines = [" ".join(line.split()) for line in text.splitlines()]
        for name, command in parent.commands.items():
            assert f"{name} {summary(command)}" in lines and summary(command).endswith(".")
