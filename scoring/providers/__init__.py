"""One client for every model server. docs/reference/config.md has its settings.

model = load_config(home).model("fast")
async with Client(model) as client:
    reply = await client.call(Request(("Draw a fox.",)))  # or raises CallError
"""

from scoring.providers.batches import Batches
from scoring.providers.calls import BatchStatus, Finish, Reply, Request, Usage, call_key
from scoring.providers.client import Client
from scoring.providers.config import Config, load_config
from scoring.providers.cost import Estimate, estimate
from scoring.providers.failures import CallError, Failure
from scoring.providers.tables import Judge, Model, Provider, Template

__all__ = [
    "BatchStatus",
    "Batches",
    "CallError",
    "Client",
    "Config",
    "Estimate",
    "Failure",
    "Finish",
    "Judge",
    "Model",
    "Provider",
    "Reply",
    "Request",
    "Template",
    "Usage",
    "call_key",
    "estimate",
    "load_config",
]
