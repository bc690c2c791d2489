"""What live calls and batches share during one `call_all`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from scoring.runs.calls.asks import Result, Stop, Tally
from scoring.runs.calls.ledger import Ledger
from scoring.runs.calls.line import Line
from scoring.runs.calls.log import log


@dataclass
class Session:
    ledger: Ledger
    line: Line
    receive: Callable[[list[Result]], None]
    progress: Callable[[float], None]
    total: int | None
    tally: Tally = field(default_factory=Tally)

    def hand_over(self, results: list[Result]) -> None:
        for result in results:
            self.tally.replies += result.error is None
            self.tally.errors += result.error is not None
            self.tally.cached += result.cached
        if results:
            self.receive(results)

    def report(self, *, also_done: int = 0) -> None:
        done = self.tally.replies + self.tally.errors + also_done
        self.progress(min(done / self.total, 1) if self.total else 0)

    def stop(self, stop: Stop, sentence: str) -> None:
        if self.tally.stop is None:
            self.tally.stop, self.tally.stopped = stop, sentence
            log("stopped", warning=True, purpose=self.ledger.purpose, why=stop)

    def stop_for(self, stop: Stop, failure: str, message: str) -> None:
        provider = self.ledger.model.provider.name
        self.stop(stop, f"The provider “{provider}” stopped the calls ({failure}): {message}")
