"""Starting a job's process afresh, and ending it together with all that it has started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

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


def cause_of_death(code: int) -> str:
    if code < 0 and -code == signal.SIGKILL:
        return "Its process was killed, which most often means that the computer ran out of memory."
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return f"Its process died ({how}). The server's terminal has the details."
