"""The [alerts] table: what to re-run, how much drift matters, and whom to tell."""

import re
from typing import Annotated, Self

from django.conf import settings
from pydantic import Field, field_validator, model_validator

from evalhub.decisions.config_tables import read_table
from evalhub.workspace import home
from scoring.errors import BadInput
from scoring.hashing import digest
from scoring.providers import Config, load_config
from scoring.providers.tables import Share, Table, Variable, web_address

Tolerance = Annotated[float, Field(ge=0)]


class Rerun(Table):
    model: str
    set: str
    template: str | None = None
    samples: int = Field(default=1, ge=1, le=100)
    every_hours: float = Field(default=24.0, ge=0.25, le=24 * 366)
    spending_cap: float | None = Field(default=None, gt=0)

    def __str__(self) -> str:
        return f"“{self.model}” on {self.set}"

    @property
    def key(self) -> str:
        return digest(self.model, self.set, self.template, self.samples)


class Policy(Table):
    webhook_url: str | None = None
    webhook_url_env: Variable | None = None  # For an address that is a secret, as Slack's are.
    webhook_secret_env: Variable | None = None
    rate_tolerance: Share = 0.05
    level_tolerance: Tolerance = 0.1
    error_tolerance: Share = 0.02
    latency_tolerance: Tolerance = 0.25
    kappa_tolerance: Share = 0.1
    reruns: list[Rerun] = Field(default=[], max_length=100)

    @field_validator("webhook_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and not is_web_address(url):
            raise ValueError("should be an http or https address with no password in it")
        return url

    @model_validator(mode="after")
    def _one_address(self) -> Self:
        if self.webhook_url and self.webhook_url_env:
            raise ValueError("should have webhook_url or webhook_url_env, not both")
        return self

    @property
    def has_webhook(self) -> bool:
        return bool(self.webhook_url or self.webhook_url_env)


def is_web_address(url: str) -> bool:
    parts = web_address(url)
    return bool(parts and "@" not in parts.netloc and re.fullmatch("[!-~]+", url))


def load_policy() -> Policy:
    """The demo calls no model and tells nobody, whatever file lies in the working folder."""
    return Policy() if settings.IS_DEMO else read_policy(load_config(home()))


def read_policy(config: Config) -> Policy:
    policy = read_table("alerts", Policy, config.alerts, reruns=Rerun)
    for number, rerun in enumerate(policy.reruns, 1):
        if rerun.model not in config.models:
            raise BadInput(f"alerts.reruns[{number}].model names none of [models].")
        if rerun.template and rerun.template not in config.templates:
            raise BadInput(f"alerts.reruns[{number}].template names none of [templates].")
    return policy
