"""One repository's timings, and the table that sets several side by side."""

import os
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from statistics import mean, median

import psutil


@dataclass
class Sample:
    wall: float | None = None  # the block's own time, unless it sets another
    processor: float = 0
    load: float = 0


@dataclass
class Sheet:
    title: str
    rows: dict = field(default_factory=lambda: defaultdict(list))

    @contextmanager
    def timing(self, row, pid=None):
        """Processor time is that of `pid`, by default this process, and of all its children."""
        sample, used, started = Sample(), _processor_time(pid), time.perf_counter()
        yield sample
        if sample.wall is None:
            sample.wall = time.perf_counter() - started
        sample.processor, sample.load = _processor_time(pid) - used, os.getloadavg()[0]
        self.rows[row].append(sample)
        print(f"{sample.wall:7.2f} {sample.processor:7.2f}  {row}", file=sys.stderr)


def table(sheets):
    lines = [["Seconds", *(name for s in sheets for name in (s.title, "Processor", "Load"))]]
    lines.append(["---", *["---:"] * 3 * len(sheets)])
    for row in dict.fromkeys(row for sheet in sheets for row in sheet.rows):
        lines.append([row, *(cell for sheet in sheets for cell in _cells(sheet.rows[row]))])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cells(samples):
    """With several samples, the median and then the slowest."""
    if not samples:
        return "", "", ""
    walls = [sample.wall for sample in samples]
    slowest = f" ({_seconds(max(walls))})" if len(walls) > 1 else ""
    return (
        _seconds(median(walls)) + slowest,
        _seconds(median(sample.processor for sample in samples)),
        f"{mean(sample.load for sample in samples):.1f}",
    )


def _seconds(value):
    return f"{value:.{2 if value < 2 else 1 if value < 20 else 0}f}"


def _processor_time(pid):
    root, total = psutil.Process(pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])  # its own, and that of children that have ended
    return total
