"""Calling the API of a server on this machine."""

from typing import Any

import requests


class Api:
    def __init__(self, url: str, token: str) -> None:
        self.site, self.token, self.session = url, token, requests.Session()
        self.session.trust_env = False  # a proxy can't reach our loopback
        self.session.headers.update({"Authorization": f"Bearer {token}", "Connection": "close"})
        self.session.headers["X-Forwarded-Proto"] = "https"  # as from its proxy, if it has one, or it would redirect

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.session.request(method, f"{self.site}/api/v1/{path}", timeout=60, **options)
        response.raise_for_status()
        return response.json()
