"""Starting a job's process afresh, and ending it together with all that it has started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from catalode.util import limits

WORKER = ["-m", "catalode.workbench.jobs.worker"]


def launch(store: Path, folder: Path) -> subprocess.Popen[bytes]:
    """The worker reports on its stdout, and ends itself when its stdin closes."""
    return subprocess.Popen(
        [sys.executable, "-P", *WORKER, store, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )


def end(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def excess(pid: int, seconds: float) -> str | None:
    """Which limit of a search this process has passed, after running for so long."""
    remedy = "Narrow the space, or run the command in a terminal."
    if seconds > limits.SEARCH_SECONDS:
        return f"It took more than {limits.SEARCH_SECONDS // 60} minutes, the limit. {remedy}"
    most = limits.SEARCH_MEMORY_SHARE * psutil.virtual_memory().total
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        if sum(it.memory_info().rss for it in (head, *head.children(recursive=True))) > most:
            return f"It needed more than {most / 1e9:.1f} GB of memory, the limit. {remedy}"
    return None


def cause_of_death(code: int) -> str:
    if code < 0 and -code == signal.SIGKILL:
        return "Its process was killed, which most often means that the computer ran out of memory."
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return f"Its process died ({how}). The server's terminal has the details."
