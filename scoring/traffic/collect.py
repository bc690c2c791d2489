"""Collect cases from a log, or take a benchmark's file whole."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from scoring.errors import BadInput
from scoring.formats.cases import CaseRow
from scoring.formats.tables import Progress
from scoring.hashing import digest
from scoring.traffic.cases import CaseMaker
from scoring.traffic.collection import Collection, Merged
from scoring.traffic.duplicates import essence
from scoring.traffic.masking import Masker
from scoring.traffic.options import MAX_SIZE, Options
from scoring.traffic.records import Record, read_records, value_at
from scoring.traffic.sampling import Entry, Ledger, fingerprint

MAX_SCENARIOS = 10_000

_FIRST_PASS = 0.85  # Its share of the time.
_SHOWN = 300


def collect(path: Path, options: Options, progress: Progress = None) -> Collection:
    """Read the file twice: once to choose rows by their hashes, and once to fetch those."""
    report = progress or (lambda share: None)
    try:
        with closing(Ledger()) as ledger:
            survey = _Survey(options)
            ledger.fill(survey.entries(path, lambda share: report(share * _FIRST_PASS)))
            found = _fetch(
                path,
                options,
                ledger,
                survey,
                lambda share: report(_FIRST_PASS + share * (1 - _FIRST_PASS)),
            )
    except BadInput as error:
        if options.whole:
            raise
        raise _without_quotes(error) from None
    report(1.0)
    return found


class _Survey:
    """The first pass. It masks the input only to compare it, so it keeps no tally."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.maker = CaseMaker(options.mapping, None if options.whole else Masker(options.patterns))
        self.rows = self.empty = 0

    def entries(self, path: Path, progress: Progress) -> Iterator[Entry]:
        mapping = self.options.mapping
        unseen, scenarios = set(mapping.paths), set()
        for row, record in read_records(path, mapping, progress):
            self.rows += 1
            if unseen:
                unseen = {each for each in unseen if value_at(record, each) == ""}
            if entry := self._entry(row, record):
                scenarios.add(entry.scenario)
                yield entry
            else:
                self.empty += 1
            if len(scenarios) > MAX_SCENARIOS:
                cause = f"There are over {MAX_SCENARIOS:,} scenarios. Choose a broader column."
                raise BadInput(cause, column=mapping.scenario)
        for column in filter(unseen.__contains__, mapping.paths):
            raise BadInput("No row has a value here. Check the mapping.", column=column)
        if self.empty == self.rows:
            raise BadInput("No row holds a request.", column=mapping.input)

    def _entry(self, row: int, record: Record) -> Entry | None:
        options = self.options
        try:
            if not (prompt := self.maker.prompt(record)):
                return None
            if options.whole:  # The same question with another answer is another case.
                request = prompt = digest(prompt, self.maker.case(row, record).expect)
            else:
                request = essence(prompt)
        except BadInput as error:
            raise BadInput(error.cause, row=row, column=error.column) from None
        lacks_answer = value_at(record, options.mapping.expected) == ""
        return Entry(
            row=row,
            request=fingerprint(f"{options.seed} {request}"),
            wording=fingerprint(prompt),
            standing=lacks_answer << 62 | fingerprint(repr(record)),
            scenario=self.maker.scenario(record),
        )


def _fetch(
    path: Path, options: Options, ledger: Ledger, survey: _Survey, progress: Progress
) -> Collection:
    scenarios = ledger.scenarios(MAX_SIZE if options.whole else options.size, even=options.even)
    distinct = sum(scenario.distinct for scenario in scenarios)
    if options.whole and distinct > MAX_SIZE:
        raise BadInput(f"A file that is taken whole may hold {MAX_SIZE:,} cases. Split it.")
    drawn = [row for scenario in scenarios for row in ledger.draw(scenario)]
    repeated = ledger.most_repeated()
    wanted = {*drawn, *(row for each in repeated for row in each.example_rows)}
    records = {n: r for n, r in read_records(path, options.mapping, progress) if n in wanted}
    if len(records) < len(wanted):
        raise BadInput("The file changed while it was read. Collect from a copy.")

    masker = Masker(options.patterns)
    maker = CaseMaker(options.mapping, None if options.whole else masker)
    cases = [maker.case(row, records[row]) for row in (sorted(drawn) if options.whole else drawn)]
    wordings = ledger.wordings()
    return Collection(
        cases=_named_apart(cases),
        rows=survey.rows,
        empty=survey.empty,
        exact_duplicates=survey.rows - survey.empty - wordings,
        near_duplicates=wordings - distinct,
        distinct=distinct,
        unchecked=maker.unchecked,
        scenarios=scenarios,
        masked=masker.tally(),
        merged=[
            Merged(
                each.rows,
                each.wordings,
                [survey.maker.prompt(records[row])[-_SHOWN:] for row in each.example_rows],
            )
            for each in repeated
        ],
    )


def _named_apart(cases: list[CaseRow]) -> list[CaseRow]:
    """Names may repeat in a file, or become equal once they are masked."""
    uses = Counter(case.case for case in cases)
    return [
        replace(case, case=f"{case.case}-{digest(case.prompt, case.expect)[:10]}")
        if uses[case.case] > 1
        else case
        for case in cases
    ]


def _without_quotes(error: BadInput) -> BadInput:
    """A refusal is stored too, and may quote a piece of a row too short for masking to know."""
    cause = re.sub(r', at ".*', ".", error.cause, flags=re.DOTALL)
    return BadInput(Masker({}).mask(cause), row=error.row, column=error.column)
