"""What the jobs that go through a whole library have in common."""

from __future__ import annotations

from dataclasses import dataclass, field

from tagkin.records import Failure

MOST_NAMED = 10_000  # an unplugged archive would be millions


@dataclass
class JobReport:
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)  # the first of them

    def fail(self, file: str, cause: str) -> None:
        self.failed += 1
        if len(self.failures) < MOST_NAMED:
            self.failures.append(Failure(file, cause))
