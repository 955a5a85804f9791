"""The static site, built on the run's workers."""

from chessinterp.pipeline.run import Run


def refresh_atlas(run: Run) -> list[str]:
    """Returns the pages that were built. `force` is for results, and pages follow those."""
    from chessinterp.atlas.build import build_atlas

    return build_atlas(run.warehouse, run.map)
