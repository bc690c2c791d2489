"""The few lines that the docs quote."""

import re

from benchmarks.everything import commands, requests

BUDGET_MS = 200
SLOW_COMMAND_S = 3


def show(size, ran, browser):
    from django.db import connection

    print(f"\n## {connection.display_name}, {size:,} outputs\n")
    print(f"| under {BUDGET_MS} ms | of | at first | again | with nothing kept |\n{'|---' * 5}|")
    for kind in ("pages", "API reads", "page posts", "API writes"):
        rows = [row for row in browser.timed if row.kind == kind]
        times = zip(*((row.ms, row.again_ms, row.cold_ms) for row in rows), strict=True)
        under = [sum(ms < BUDGET_MS for ms in column) if column[0] else "" for column in times]
        print(f"| {kind} | {len(rows)} | {' | '.join(map(str, under))} |")
    print("\nA page or a read is at first just after a reviewer has saved a rating.")
    for kind in ("pages", "API reads", "page posts", "API writes", "downloads"):
        rows = sorted((row for row in browser.timed if row.kind == kind), key=lambda row: -row.ms)
        if over := [
            f"`{_general(row.request)}` {row.ms:,.0f}" for row in rows if row.ms >= BUDGET_MS
        ]:
            print(f"- Slower {kind}, in ms: {', '.join(over)}.")
    slow = sorted((each for each in ran if each.seconds >= SLOW_COMMAND_S), reverse=True)
    quick = len(ran) - len(slow)
    print(f"\nOf {len(ran)} command lines, {quick} take under {SLOW_COMMAND_S} s.")
    print(f"\n| command | s | MB |\n{'|---' * 3}|")
    for each in slow:
        print(f"| `{each.line}` | {each.seconds:.1f} | {each.megabytes} |")
    print()
    for name, why in (commands.LEFT_OUT | requests.LEFT_OUT).items():
        print(f"- Left out: `{name}`. {why}")


def _general(request):
    return re.sub(r"(?<=[/=])\d+", "N", request.removeprefix("GET "))
