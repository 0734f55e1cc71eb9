"""Secrets that are shown once and stored hashed."""

import hashlib
import secrets

from orchards.models import Device, Farm, Member, Token


def new_secret() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    """A secret is long and random, so a slow password hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(
    *, farm: Farm, name: str, role: int, member: Member | None = None, device: Device | None = None
) -> tuple[str, Token]:
    secret = new_secret()
    return secret, Token.objects.create(
        farm=farm, name=name, role=role, member=member, device=device, secret_sha256=digest(secret)
    )


def token_for(secret: str) -> Token | None:
    return next(iter(Token.objects.select_related("farm").filter(secret_sha256=digest(secret))), None)
