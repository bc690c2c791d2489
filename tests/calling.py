"""A configured model on a loopback server, and a set to run it on."""

from scoring.evalsets import drafts
from scoring.formats.cases import CaseRow

# The server's usage is 100 tokens in and 50 out, so a call costs $0.002.
PRICES = "prices = { input = 10.0, output = 20.0 }"


def config_text(server, kind="openai", provider="", model=PRICES, cap=4):
    return f"""
[providers.local]
kind = "{kind}"
base_url = "{server.url}"
max_concurrency = {cap}
{provider}

[models.fast]
provider = "local"
snapshot = "m-1"
max_output_tokens = 100
{model}

[templates.terse]
user = "SVG only: {{prompt}}"
"""


def publish_set(cases=4, name="core", kind="svg", expect=None):
    rows = [
        CaseRow(n, f"c{n}", f"Draw sun {n}.", kind, expect or {}, {"n": str(n)}, False, None, [])
        for n in range(cases)
    ]
    drafts.add_cases(rows, set_name=name)
    return drafts.publish(name, by="lee")
