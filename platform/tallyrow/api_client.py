"""Calling the API of a server on this machine."""

from typing import Any

import requests


class Api:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.session = f"{url}/api/v1/", requests.Session()
        self.session.trust_env = False  # a proxy can't reach our loopback
        self.session.headers.update({"Authorization": f"Bearer {token}", "Connection": "close"})

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.session.request(method, self.url + path, timeout=60, **options)
        response.raise_for_status()
        return response.json()
