"""audits, replacement -> atlas"""

from typing import Any

import dagster as dg

from chessinterp.pipeline.runtime import Runtime
from chessinterp.pipeline.stages.atlas import refresh_atlas


@dg.asset(deps=["audits", "replacement"], group_name="atlas", kinds={"html"})
def atlas(context: dg.AssetExecutionContext, runtime: Runtime) -> dg.MaterializeResult[Any]:
    """A static site: a page per unit, and one for each other result that the warehouse holds."""
    with runtime.open(context) as run:
        pages = refresh_atlas(run)
    metadata: dict[str, Any] = {
        "recomputed": bool(pages),
        "pages_built": len(pages),
        "front_page": dg.MetadataValue.url(run.settings.atlas_url),
        "folder": dg.MetadataValue.path(run.warehouse.atlas),
    }
    return dg.MaterializeResult(metadata=metadata)
