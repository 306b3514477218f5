"""One query at a time, within the allowance, and again where a failure may pass."""

import os
import re
import time
from typing import Any

import httpx

from catalode.errors import CatalodeError
from catalode.remote.cathub.rate_limit import Allowance
from catalode.util.progress import note
from catalode.version import __version__

URL = "https://api-catalysis-hub.slac.stanford.edu/graphql"
_ATTEMPTS = 4
_FIRST_PAUSE, _RATE_PAUSE, _LONGEST_PAUSE = 5, 61, 600  # seconds
_LOCAL = ("localhost", "127.0.0.1", "::1")
_REFUSALS = {
    401: "The service refused the key. Check CATHUB_API_KEY.",
    403: "The service refused this account, which may be suspended. Ask Catalysis-hub.",
}


class Client:
    """The key comes from `CATHUB_API_KEY`, and goes only into the header of a request to `url`."""

    def __init__(self, url: str | None, allowance: Allowance) -> None:
        self.url = _address(url or os.environ.get("CATHUB_URL") or URL)
        self.allowance = allowance
        self._key = os.environ.get("CATHUB_API_KEY", "").strip()
        if not re.fullmatch(r"[!-~]+", self._key):
            raise CatalodeError(
                "Set CATHUB_API_KEY to your Catalysis-hub key. It is free, with an ORCID "
                f"sign-in at {self.url.join('/auth/login')}."
            )

    def ask(self, query: str) -> dict[str, Any]:
        """The answer's `data`."""
        for attempt in range(_ATTEMPTS):
            self.allowance.take()
            pause = _FIRST_PAUSE * 2**attempt
            try:
                response = self._post(query)
            except httpx.RequestError as error:
                fault = str(error) or type(error).__name__
            else:
                if response.status_code != 429 and not response.is_server_error:
                    return self._data(response)
                fault = f"status {response.status_code}"
                stated = response.headers.get("Retry-After", "")
                usual = _RATE_PAUSE if response.status_code == 429 else pause
                pause = int(stated) if stated.isdecimal() else usual
            if attempt == _ATTEMPTS - 1 or pause > _LONGEST_PAUSE:
                break
            note(self._safe(f"The request failed ({fault}). Trying again in {pause} s."))
            time.sleep(pause)
        raise CatalodeError(
            self._safe(f"{self.url.host} does not answer ({fault}). Run the same command later.")
        )

    def _post(self, query: str) -> httpx.Response:
        headers = {"X-API-Key": self._key, "User-Agent": f"catalode/{__version__}"}
        local = self.url.host in _LOCAL
        return httpx.post(
            self.url, json={"query": query}, headers=headers, timeout=120, trust_env=not local
        )

    def _data(self, response: httpx.Response) -> dict[str, Any]:
        if response.status_code in _REFUSALS:
            raise CatalodeError(_REFUSALS[response.status_code])
        if response.is_redirect:
            place = response.headers.get("Location")
            raise CatalodeError(
                self._safe(f"The service has moved to {place}. If you trust it, give it as --url.")
            )
        try:
            answer = response.json()
            errors = [str(error.get("message")) for error in answer.get("errors") or []]
        except (ValueError, AttributeError, RecursionError):
            answer, errors = {}, []
        if errors:
            raise CatalodeError(self._safe(f"The service rejected the query: {'; '.join(errors)}"))
        if not isinstance(answer.get("data"), dict):
            raise CatalodeError(
                f"{self.url.host} gave no GraphQL answer (status {response.status_code}). "
                "Check --url."
            )
        return answer["data"]

    def _safe(self, message: str) -> str:
        """A server may quote a request back."""
        return message.replace(self._key, "<key>")


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise CatalodeError(f"--url is not an address ({error}).") from None
    if not address.host or address.scheme not in ("https", "http" * (address.host in _LOCAL)):
        raise CatalodeError("--url must start with https://, so that the key is not sent in clear.")
    return address
