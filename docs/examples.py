"""Run the examples of a page, as a reader would type them, and note what they print."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from click.testing import CliRunner

from catalode.cli import cli

DOCS = Path(__file__).parent
TUTORIALS = sorted((DOCS / "tutorials").glob("*.md"))
"""The pages that show all that their commands print."""
RUNNABLE = re.compile(r"^```(console|python run|\w+ title=\"(.+?)\")\n(.*?)^```", re.S | re.M)
_LINES, _WIDTH = 20, 150


def with_output(text: str) -> str:
    """Run a page's examples in an empty folder, and give it with each command's output."""
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = {"PATH": programs, "CATALODE_DB": "", "CATALODE_USER": "curator"}
    names: dict[str, object] = {}

    def follow(example: re.Match[str]) -> str:
        kind, title, block = example.groups()
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(block)
        elif kind == "console":
            shown = "".join(f"$ {it}\n{_shortened(_run(it))}" for it in _typed(block))
            return f"```console\n{shown}```"
        else:
            exec(block, names)
        return example[0]

    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, settings),
    ):
        shutil.copytree(DOCS.parent / "examples", "examples")
        return RUNNABLE.sub(follow, text)


def _typed(block: str) -> Iterator[str]:
    """Each command after a prompt, with the lines that continue it."""
    lines = iter(block.splitlines())
    for line in lines:
        if line.startswith("$ "):
            text = line[2:]
            if heredoc := re.search(r"<<\s*'?(\w+)", text):
                while not text.endswith(f"\n{heredoc[1]}"):
                    text += "\n" + next(lines)
            while not heredoc and (text.endswith("\\") or text.count('"') % 2):
                text += "\n" + next(lines)
            yield text


def _run(command: str) -> str:
    """Plain `catalode` commands run in this process, which spares their imports."""
    unquoted = re.sub(r"\"[^\"]*\"|'[^']*'", "", command)
    if command.startswith("catalode ") and not re.search(r"[|<>*;&]", unquoted):
        words = shlex.split(os.path.expandvars(command.replace("\\\n", "")), comments=True)
        result = CliRunner().invoke(cli, words[1:], catch_exceptions=False)
        status, output = result.exit_code, result.output
    else:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True
        )
        status, output = done.returncode, done.stdout + done.stderr
    if (status != 0) != command.endswith("# refused"):
        raise RuntimeError(f"{command}\nended with status {status}:\n{output}")
    return output


def _shortened(output: str) -> str:
    """The start of what was printed, with no folder of this computer in it."""
    output = output.replace(f"{Path.cwd()}{os.sep}", "")
    if data := os.environ.get("CATALODE_DATA"):
        output = output.replace(data, "$CATALODE_DATA")
    lines = [it if len(it) <= _WIDTH else f"{it[:_WIDTH]}…" for it in output.splitlines()]
    return "".join(f"{it}\n" for it in (lines if len(lines) <= _LINES else [*lines[:_LINES], "…"]))


if __name__ == "__main__":
    for page in TUTORIALS:
        page.write_text(with_output(page.read_text()))
