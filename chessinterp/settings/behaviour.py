"""The settings of the behavioural tests and of the calibration."""

from pydantic import BaseModel, Field

MAX_OPENINGS = 10_000


class BehaviourSettings(BaseModel):
    openings: int = Field(
        100, ge=1, le=MAX_OPENINGS, description="Openings of a match, each with both colours."
    )
    tested_units: str = Field(
        "*", description="The units that `behaviour` tests again and `calibrate` covers, as globs."
    )
