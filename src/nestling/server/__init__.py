"""A model behind HTTP: native routes, Rasa's, OpenAI's and the page. Nothing here needs torch."""

from nestling.errors import NestlingError

try:
    from nestling.server.process import serve
except ModuleNotFoundError as error:
    if error.name not in ("fastapi", "starlette", "pydantic", "uvicorn", "h11", "prometheus_client"):
        raise
    raise NestlingError(
        'serving needs the serve extra: in Nestling\'s folder, run pip install ".[serve]"'
    ) from None

__all__ = ["serve"]
