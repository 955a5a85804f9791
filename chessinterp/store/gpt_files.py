"""Where a warehouse keeps ChessGPT's checkpoints, fitted probes and fetched games."""

from dataclasses import dataclass
from pathlib import Path

from chessinterp.gpt.presets import SHIPPED_CHECKPOINT, SHIPPED_PROBES
from chessinterp.store.lineage import Ledger, Result
from chessinterp.store.warehouse import Warehouse


@dataclass(frozen=True)
class GptFiles:
    warehouse: Warehouse

    @property
    def folder(self) -> Path:
        return self.warehouse.folder / "gpt"

    @property
    def fetched_games(self) -> Path:
        return self.folder / "lichess"

    def trained(self, run_name: str) -> Path:
        return self.folder / f"model-{run_name}.safetensors"

    def probes_of(self, probes: Result) -> Path:
        return self.folder / f"probes-{probes.fingerprint}.safetensors"

    def checkpoint(self, ledger: Ledger) -> Path:
        """The model trained on the current games, else the shipped one."""
        model = ledger.get("gpt_model")
        run_name = model.details.get("run_name") if model else None
        return self.trained(run_name) if run_name else SHIPPED_CHECKPOINT

    def probes(self, ledger: Ledger) -> Path | None:
        """The probes that go with `checkpoint`; the shipped model brings its own."""
        if self.checkpoint(ledger) == SHIPPED_CHECKPOINT:
            return SHIPPED_PROBES
        fitted = ledger.get("gpt_probes")
        return self.probes_of(fitted) if fitted else None
