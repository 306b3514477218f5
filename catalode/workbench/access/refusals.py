"""What a refused request is told: JSON for a script, and a plain page for a person."""

from html import escape

from starlette.responses import HTMLResponse, JSONResponse, Response

FAULT = "Catalode has met a fault of its own. The server's terminal has the details."
_TITLES = {401: "Sign in", 403: "Not allowed", 404: "No such page", 413: "Too large"}
_PAGE = """<!doctype html><html lang="en-GB"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Catalode</title><link rel="icon" href="data:,">
<script>if (location.search.includes("token=")) history.replaceState(null, "", "?")</script>
<style>
body {{ margin: 0; background: #f4f6f8; color: #1d2730; font: 15px/1.5 system-ui, sans-serif; }}
main {{ max-width: 440px; margin: 18vh auto 0; padding: 28px 32px; border: 1px solid #dfe4e8;
  border-radius: 10px; background: #fff; }}
h1 {{ margin: 4px 0 8px; font-size: 24px; font-weight: 500; }}
p {{ color: #5d6973; }} a, b {{ color: #1f6f9f; }} form {{ display: flex; gap: 8px; }}
input, button {{ padding: 8px 14px; border: 1px solid #a9b6c0; border-radius: 6px; font: inherit; }}
input {{ flex: 1; min-width: 0; }} button {{ border: 0; background: #1f6f9f; color: #fff; }}
</style><main><b>Catalode</b><h1>{title}</h1><p>{message}</p>{way_on}</main></html>"""
_SIGN_IN = """<form><input name="token" type="password" aria-label="Token" placeholder="Token"
required autofocus><button>Sign in</button></form>"""
_HOME = '<a href="/">Go to the overview</a>'


def is_api(path: str) -> bool:
    return path.startswith("/api/")


def refusal(path: str, status: int, message: str) -> Response:
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    if is_api(path):
        return JSONResponse({"error": message}, status, headers)
    page = _PAGE.format(
        title=_TITLES.get(status, "That did not work"),
        message=escape(message),
        way_on=_SIGN_IN if status == 401 else _HOME,
    )
    return HTMLResponse(page, status, headers)
