"""Measures the client against the loopback server: python -m tests.scoring.providers.throughput"""

import asyncio
import subprocess
import sys
import time

from scoring.providers import Client, Model, Provider, Request

CONCURRENCY, ROUNDS, DELAY = 64, 32, 0.5


async def measure(kind, url):
    async def work(rounds):
        for _ in range(rounds):
            await client.call(Request(("Draw a fox.",)))

    async with Client(Model(provider=Provider(kind=kind, base_url=url), snapshot="m")) as client:
        await work(1)  # Pays for the late imports.
        wall, cpu = time.perf_counter(), time.process_time()
        await asyncio.gather(*(work(ROUNDS) for _ in range(CONCURRENCY)))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return (
        f"{ROUNDS * DELAY / wall:.0%} of ideal, {cpu / ROUNDS / CONCURRENCY * 1000:.1f} ms of CPU"
    )


if __name__ == "__main__":
    for chunks, writes in ((8, 3), (3000, 20)):
        options = [f"--delay={DELAY}", f"--chunks={chunks}", f"--writes={writes}"]
        command = [sys.executable, "-m", "tests.model_server", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                for kind in ("openai", "anthropic"):
                    print(f"{kind}, {chunks} events: {asyncio.run(measure(kind, url))}")
            finally:
                server.terminate()
