"""Who may call: the token."""

import hashlib
import hmac

from starlette.exceptions import HTTPException
from starlette.requests import Request


class Access:
    def __init__(self, token: str | None) -> None:
        self.needs_token = token is not None
        self._digest = None if token is None else _digest(token)

    async def __call__(self, request: Request) -> None:
        """As a dependency of a route."""
        self.check(request)

    def check(self, request: Request, in_body: object = None) -> None:
        if not self.allows(request, in_body):
            raise unauthorised()

    def allows(self, request: Request, in_body: object = None) -> bool:
        if self._digest is None:
            return True
        header = request.headers.get("authorization", "").encode("latin-1").decode("utf-8", "replace")
        scheme, _, in_header = header.partition(" ")
        offers = (
            in_header.strip() if scheme.lower() == "bearer" else None,
            request.query_params.get("token"),
            in_body,
        )
        return any(
            isinstance(offer, str) and hmac.compare_digest(_digest(offer), self._digest) for offer in offers
        )


def unauthorised() -> HTTPException:
    message = "the token is missing or wrong; send it as `Authorization: Bearer TOKEN`"
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _digest(token: str) -> bytes:
    # Digests are of one length, so the time that a comparison takes does not tell the token's.
    return hashlib.sha256(token.encode("utf-8", "surrogatepass")).digest()
