"""A model behind the OpenAI chat protocol. The key goes to its server, and into no text of ours."""

import contextlib
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from ...envs.drawing.scene import printable
from ...envs.util.extras import require
from .chat import Answer, BusyError, Message, NoAnswerError

USUAL_KEY = "OPENAI_API_KEY"
# Any other host gets a key only when the user names its variable, so that OpenAI's is not sent to a stranger.
_HOSTS_FOR_USUAL_KEY = ("api.openai.com", "localhost", "127.0.0.1", "::1")
_NO_KEY = "none"  # the client insists on one
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, and to hide it would garble replies
_BUSY_STATUSES = (408, 409, 425, 429)  # and those from 500 on
_LONGEST_CAUSE = 300


def _host(url: object) -> str:
    """Errors do not repeat the address, in case it holds a secret."""
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or any(sign.isspace() or not sign.isprintable() for sign in str(url)):
        raise ValueError("url must be the server's address, such as http://127.0.0.1:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(
            "url is written to results, so it may hold no password and no query: "
            "put the key in an environment variable, and name that with key_env"
        )
    if parts.path.rstrip("/").endswith("/chat/completions"):
        raise ValueError("url must stop before /chat/completions, which is added to it")
    return str(parts.hostname)


def _key(host: str, variable: str | None) -> str:
    if variable is None:
        key = os.environ.get(USUAL_KEY, "").strip() if host in _HOSTS_FOR_USUAL_KEY else ""
    elif not (key := os.environ.get(variable, "").strip()):
        # The name is not repeated, as it may be the key itself.
        raise ValueError("key_env must be the name of an environment variable that is set, and not the key")
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"the key in {variable or USUAL_KEY} has a line break, or a sign that is not ASCII")
    return key


def _count(usage: object, name: str) -> int | None:
    count = getattr(usage, name, None)
    return count if type(count) is int and count >= 0 else None


def _text(content: object) -> str:
    """A refusal has no content, and some servers give it in parts."""
    parts = content if isinstance(content, list) else [{"text": content}]
    texts = (part.get("text") for part in parts if isinstance(part, dict))
    return "".join(text for text in texts if isinstance(text, str))


class ServerChat:
    """One call, with no second try. Any number of threads may use it."""

    def __init__(
        self, model: str, url: str, key_env: str | None, timeout: float, sampling: Mapping[str, Any]
    ) -> None:
        require("llm")
        self._host, self._key_env = _host(url), key_env
        _key(self._host, key_env)  # to fail before any game
        self.model, self.url, self.sampling, self._timeout = model, url.rstrip("/"), dict(sampling), timeout

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_client"}  # it holds the key

    @cached_property
    def _client(self) -> Any:
        import openai

        key = _key(self._host, self._key_env) or _NO_KEY
        headers: dict[str, Any] = {"Authorization": f"Bearer {key}"}
        if self._host != "api.openai.com":  # the client would take these from the environment
            headers |= dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        return openai.OpenAI(
            base_url=self.url, api_key=key, default_headers=headers, timeout=self._timeout, max_retries=0
        )

    def _without_key(self, text: object) -> str:
        """Servers quote the key in their errors."""
        key = self._client.api_key
        return str(text).replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else str(text)

    def _said(self, text: object) -> str:
        return f"{self._without_key(text)!r:.{_LONGEST_CAUSE}}"

    def _refusal(self, error: Any) -> Exception:
        body = error.body
        said = self._said(body.get("message") or body if isinstance(body, dict) else body)
        cause = f"{self.url} answered with status {error.status_code}: {said}"
        if error.status_code in _BUSY_STATUSES or error.status_code >= 500:
            with contextlib.suppress(ValueError):  # a date in place of the seconds
                return BusyError(cause, float(error.response.headers.get("retry-after", 0)))
            return BusyError(cause)
        if error.status_code in (401, 403) and self._client.api_key == _NO_KEY:
            cause += ". No key was sent: name its environment variable with key_env"
        elif error.status_code == 404:
            cause += ". Check the model's name, and whether url must end in /v1"
        return NoAnswerError(cause)

    def _completion(self, messages: list[Message]) -> Any:
        """The client's errors hold the request with its key, so ours keep no link to them."""
        import openai

        try:
            return self._client.chat.completions.create(model=self.model, messages=messages, **self.sampling)
        except openai.APIStatusError as error:
            failure = self._refusal(error)
        except openai.APITimeoutError:
            failure = BusyError(f"{self.url} gave no answer in {self._timeout:g} seconds")
        except openai.APIConnectionError as error:
            failure = BusyError(f"{self.url} cannot be reached: {self._said(error.__cause__ or error)}")
        except (openai.OpenAIError, ValueError) as error:  # such as JSON that is cut off
            failure = BusyError(f"{self.url} sent an answer that cannot be read: {self._said(error)}")
        raise failure

    def __call__(self, messages: list[Message]) -> Answer:
        completion = self._completion(messages)
        try:  # the client checks nothing, and a gateway may send its error with status 200
            choice = completion.choices[0]
            text, usage = _text(choice.message.content), completion.usage
        except (AttributeError, LookupError, TypeError):
            said = self._said(getattr(completion, "error", completion))
            raise BusyError(f"{self.url} sent no chat completion: {said}") from None
        if choice.finish_reason == "error":
            raise BusyError(f"{self.url} failed in the middle of an answer")
        tokens = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
        served_as = printable(self._without_key(completion.model or "")[:_LONGEST_CAUSE])
        return Answer(self._without_key(text), *tokens, choice.finish_reason == "length", served_as)
