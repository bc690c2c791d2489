"""The tables of evalhub.toml. They hold the names of keys, never keys."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from scoring.hashing import digest

Reasoning = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Count = Annotated[int, Field(gt=0)]
Price = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]

OFFICIAL_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
OWN_FIELDS = {"model", "messages", "system", "stream", "stream_options", "n"}


def web_address(url: str) -> SplitResult | None:
    """Its parts, if it is an http or https address."""
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if sound and not re.search(r"\s", url) else None


def _variable_name(name: str) -> str:
    # Capitals only, since some keys (gsk_…, hf_…) would pass for a mixed-case name.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("should name an environment variable in capitals, not hold its value")
    return name


Variable = Annotated[str, AfterValidator(_variable_name)]


class Table(BaseModel):
    # A wrong value may be a pasted key, so errors never quote one.
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, hide_input_in_errors=True
    )

    name: str = ""


class Provider(Table):
    kind: Literal["openai", "anthropic"]
    base_url: str | None = None
    api_key_env: Variable | None = None
    max_concurrency: Count = 8
    requests_per_minute: Count | None = None
    tokens_per_minute: Count | None = None
    quota_share: float = Field(default=1.0, gt=0, le=1)
    timeout_seconds: float = Field(default=900.0, gt=0)
    stream: bool = True

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not (parts := web_address(url)):
            raise ValueError("should be an address such as http://127.0.0.1:8080/v1")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("should have no password, query or fragment; use api_key_env")
        return url.rstrip("/").removesuffix("/chat/completions")

    @property
    def url(self) -> str:
        url = self.base_url or OFFICIAL_URLS[self.kind]
        return url.removesuffix("/v1") if self.kind == "anthropic" else url  # Its paths add /v1.

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def key_variable(self) -> str | None:
        """A vendor's usual variable stands in at that vendor's own address alone."""
        usual = f"{self.kind.upper()}_API_KEY" if self.url == OFFICIAL_URLS[self.kind] else None
        return self.api_key_env or usual

    @property
    def request_allowance(self) -> float | None:
        """Requests a minute that evaluation may use."""
        return self.requests_per_minute and self.requests_per_minute * self.quota_share

    @property
    def token_allowance(self) -> float | None:
        """Tokens a minute that evaluation may use."""
        return self.tokens_per_minute and self.tokens_per_minute * self.quota_share


class Prices(BaseModel):
    """US dollars for a million tokens."""

    model_config = Table.model_config

    input: Price
    output: Price
    cached_input: Price | None = None
    cache_write: Price | None = None
    batch_factor: Price = 0.5


class Model(Table):
    provider: Provider
    snapshot: str = Field(min_length=1)
    max_output_tokens: Count | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, gt=0, le=1)
    seed: int | None = None
    stop: list[str] | None = None
    reasoning: Reasoning | None = None
    extra: dict[str, JsonValue] | None = None
    prices: Prices | None = None

    @field_validator("extra")
    @classmethod
    def _only_additions(cls, extra: dict[str, Any] | None) -> dict[str, Any] | None:
        if taken := sorted(OWN_FIELDS.intersection(extra or ())):
            raise ValueError(f"cannot set {', '.join(taken)}")
        return extra

    @model_validator(mode="after")
    def _seed_is_known(self) -> Self:
        if self.seed is not None and self.provider.kind == "anthropic":
            raise ValueError("cannot have a seed: Anthropic takes none")
        return self

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters that were set."""
        return self.model_dump(
            exclude={"name", "provider", "snapshot", "prices"}, exclude_none=True
        )

    @property
    def version(self) -> str:
        """Changes with whatever changes replies, and not with names, limits or prices."""
        return digest(self.provider.kind, self.provider.url, self.snapshot, self.parameters)


class Template(Table):
    system: str = ""
    user: str = "{prompt}"

    @model_validator(mode="after")
    def _uses_the_prompt(self) -> Self:
        if "{prompt}" not in self.user + self.system:
            raise ValueError("needs {prompt} in user or system")
        return self

    @property
    def version(self) -> str:
        return digest(self.system, self.user)

    def fill(self, prompt: str) -> tuple[str, str]:
        """The system and user texts. Other braces, as in CSS or JSON, stay as they are."""
        return self.system.replace("{prompt}", prompt), self.user.replace("{prompt}", prompt)


class Judge(Table):
    model: Model


PLAIN = Template()
DRAW = Template(
    name="draw",
    system="Answer with one complete, self-contained SVG that has a viewBox, and nothing else.",
    user="Draw this as an SVG: {prompt}",
)
