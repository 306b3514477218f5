"""Starting the workbench."""

import secrets
import socket
from pathlib import Path


def serve(path: Path, host: str, port: int) -> None:
    token = secrets.token_urlsafe()
    listening = socket.create_server((host, port))
    print(f"http://{host}:{listening.getsockname()[1]}/?token={token}", flush=True)

    import uvicorn
    from fastapi import FastAPI

    from catalode.workbench.access.guard import Guard
    from catalode.workbench.screens import mount

    app = FastAPI(openapi_url=None)
    mount(app)
    config = uvicorn.Config(Guard(app, path, token), log_level="warning")
    uvicorn.Server(config).run([listening])
