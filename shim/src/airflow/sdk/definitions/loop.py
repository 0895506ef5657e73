from dataclasses import dataclass


@dataclass(frozen=True)
class LoopDecision:
    stop: bool
    reason: str | None = None
