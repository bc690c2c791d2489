"""One JSON object a line, without prompts or replies."""

import json
import logging
import os

from django.utils import timezone

logger = logging.getLogger("evalhub.calls")
if os.environ.get("EVALHUB_LOG_CALLS", "").lower() in ("1", "true", "yes", "on"):
    logger.setLevel(logging.INFO)


def log(event: str, *, warning: bool = False, **facts: object) -> None:
    level = logging.WARNING if warning else logging.INFO
    if logger.isEnabledFor(level):
        logger.log(level, json.dumps({"time": timezone.now().isoformat(), "event": event} | facts))
