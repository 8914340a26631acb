"""The user's OpenAI-compatible server. This is the only module that holds the key."""

import ipaddress
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from nestling.errors import NestlingError, OptionError
from nestling.formats.findings import shorten

try:
    import openai
except ModuleNotFoundError:
    raise NestlingError(
        'generating needs the generate extra: in Nestling\'s folder, run pip install ".[generate]"'
    ) from None

KEY_VARIABLE = "OPENAI_API_KEY"
_MOST_TOKENS = 8192  # of an answer: a small model may repeat itself for ever, and a large one reasons first
_LEAST_SECRET = 8  # characters; local servers are given keys such as "none", which a text may well hold
_DETAIL_LENGTH = 300


class Prompt(NamedTuple):
    system: str
    user: str
    answer_schema: dict[str, Any]


@dataclass
class Usage:
    requests: int = 0
    tokens_in: int = 0
    tokens_out: int = 0

    def __str__(self) -> str:
        if not (self.tokens_in or self.tokens_out):
            return "no tokens reported"
        return f"{self.tokens_in:,} tokens in, {self.tokens_out:,} out"


class Endpoint:
    def __init__(self, url: str, llm: str, warn: Callable[[str], object]) -> None:
        if not llm.strip() or not llm.isprintable():
            raise OptionError("--llm needs the name by which the server knows its model")
        self.url, self.llm, self.usage, self._warn = _base_url(url), llm, Usage(), warn
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[!-~]*", self._key):  # the HTTP library's own error would quote it
            raise OptionError(f"{KEY_VARIABLE} holds a space or a character that no key has; set it anew")
        if self._key and not _is_private(self.url):
            warn(f"the key in {KEY_VARIABLE} goes to {self.url} unencrypted; use https, or unset it")
        self._is_plain = False
        # A redirect would take the texts to another place than the one that was announced.
        http = openai.DefaultHttpxClient(follow_redirects=False)
        self._client = openai.OpenAI(base_url=self.url, api_key=self._key or "none", http_client=http)

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    def close(self) -> None:
        self._client.close()

    def ask(self, prompt: Prompt) -> str:
        """The answer's text. The client itself retries what may pass, such as a rate limit."""
        try:
            answer = self._complete(prompt)
        except openai.APIStatusError as error:
            raise NestlingError(self._explain(error)) from None
        except openai.APIConnectionError as error:
            cause = self._quoted(error.__cause__ or error)
            is_slow = isinstance(error, openai.APITimeoutError)
            question = "is its server running" + ", and fast enough for this model" * is_slow
            raise NestlingError(f"no answer from {self.url} ({cause}); {question}?") from None
        except (ValueError, RecursionError):  # of a body that is not JSON
            answer = None
        try:
            text = answer.choices[0].message.content or ""
            self.usage.tokens_in += getattr(answer.usage, "prompt_tokens", 0) or 0
            self.usage.tokens_out += getattr(answer.usage, "completion_tokens", 0) or 0
        except (AttributeError, LookupError, TypeError):  # the client checks no answer's shape
            raise NestlingError(f"{self.url} answered with no chat completion; check --url") from None
        self.usage.requests += 1
        return text if isinstance(text, str) else ""

    def _complete(self, prompt: Prompt) -> Any:
        messages: Any = [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": prompt.user},
        ]
        if not self._is_plain:
            with suppress(openai.BadRequestError, openai.UnprocessableEntityError):
                return self._client.chat.completions.create(
                    model=self.llm,
                    messages=messages,
                    max_completion_tokens=_MOST_TOKENS,
                    response_format={
                        "type": "json_schema",
                        "json_schema": {"name": "examples", "schema": prompt.answer_schema},
                    },
                )
        answer = self._client.chat.completions.create(model=self.llm, messages=messages)
        if not self._is_plain:
            self._is_plain = True
            self._warn("the server refused the answer's schema or length limit, so neither is sent any more")
        return answer

    def is_key_in(self, text: str) -> bool:
        return len(self._key) >= _LEAST_SECRET and self._key in text

    def _explain(self, error: openai.APIStatusError) -> str:
        start = f"{self.url} answered {error.status_code}"
        if error.status_code in (401, 403):  # the server's own words may quote a part of the key
            remedy = "check the key in" if self._key else "put its key in"
            return f"{start}; {remedy} {KEY_VARIABLE}"
        if 300 <= error.status_code < 400:
            target = self._quoted(error.response.headers.get("location", "elsewhere"))
            return f"{start}, and leads to {target}; if that is where the texts should go, give it as --url"
        body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        remedy = "; check --llm, and --url, which mostly ends in /v1" * (error.status_code == 404)
        return f"{start} ({self._quoted(body or 'with no reason')}){remedy}"

    def _quoted(self, words: object) -> str:
        text = " ".join(str(words).split())
        if self._key:
            key = re.escape(self._key)
            text = re.sub(key if len(self._key) >= _LEAST_SECRET else rf"(?<!\w){key}(?!\w)", "[key]", text)
        return shorten(text, _DETAIL_LENGTH)


def _base_url(url: str) -> str:
    """A refusal does not repeat it, since it may hold a secret."""
    if re.search("[@?#]", url):
        raise OptionError(f"--url takes no password and no query; put the key in {KEY_VARIABLE}")
    with suppress(ValueError):
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if is_whole and re.fullmatch("[!-~]+", url):
            return url.rstrip("/").removesuffix("/chat/completions")
    raise OptionError("--url must be the server's base address, such as http://localhost:8080/v1")


def _is_private(url: str) -> bool:
    """Whether nobody on the way can read what is sent."""
    parts = urlsplit(url)
    with suppress(ValueError):
        return parts.scheme == "https" or ipaddress.ip_address(parts.hostname or "").is_loopback
    return parts.hostname == "localhost"
