import secrets

from scoring.evalsets.drafts import CasesAdded, add_cases
from scoring.formats.cases import CaseRow
from scoring.formats.expect import clean_expect
from scoring.probes.generate import generate


def add_probes(
    count: int, *, set_name: str, seed: int | None = None, templates: bytes | None = None
) -> CasesAdded:
    """Generated cases, the same as `evalhub probes` would give through a file."""
    cases = generate(count, secrets.randbelow(10**9) if seed is None else seed, templates)
    rows = []
    for row, case in enumerate(cases, 1):
        case["expect"] = clean_expect(case["expect"])
        rows.append(CaseRow(row=row, private=False, regression=[], **case))
    return add_cases(rows, set_name=set_name)
