"""A factor's weights as a script, since a page that is opened from disk may not fetch data."""

import base64
import json

import numpy as np

from chessinterp.nnue.features import factor_weights
from chessinterp.nnue.net import Net
from chessinterp.nnue.units import Unit


def weights_file(factor: str) -> str:
    return f"weights/{factor}.js"


def weights_script(net: Net, factor: Unit) -> bytes:
    """static/maps.js reads it. Nearly all weights fit a byte; the others are listed apart."""
    weights = factor_weights(net, factor).ravel()
    small = weights.astype(np.int8)
    large = {int(place): int(weights[place]) for place in np.flatnonzero(small != weights)}
    packed = json.dumps({"small": base64.b64encode(small.tobytes()).decode(), "large": large})
    return f"(globalThis.WEIGHTS ??= {{}}).{factor.name} = {packed};\n".encode()
