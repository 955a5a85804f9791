"""`chessinterp report`: every result of a warehouse, in Markdown."""

from chessinterp.report import behaviour, calibration, provenance, verdicts
from chessinterp.report.sections import plain
from chessinterp.store.warehouse import Warehouse

_DETAILS = (
    verdicts.earlier_study,
    verdicts.by_kind,
    verdicts.by_size,
    verdicts.sentences,
    behaviour.fidelity,
    lambda warehouse, _: behaviour.replacement(warehouse),
    behaviour.matches,
    behaviour.ablation,
    behaviour.regime,
    behaviour.robustness,
)


def write_report(warehouse: Warehouse, explainer: str) -> str:
    parts = [
        "# Results",
        f"For the explainer {plain(explainer)}. `chessinterp report` writes this page from a "
        "warehouse; the commands are at its end.",
        verdicts.headline(warehouse, explainer).markdown(),
        provenance.data_and_limits(warehouse, explainer),
        *(section(warehouse, explainer).markdown() for section in _DETAILS),
        "## Tests of the method",
        *(section(warehouse, explainer).markdown(level=3) for section in calibration.SECTIONS),
        provenance.reproduction(warehouse, explainer),
    ]
    return "\n\n".join(parts)
