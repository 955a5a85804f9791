"""A factor's weights as a script, since a page that is opened from disk may not fetch data."""

import base64

from chessinterp.nnue.features import factor_weights
from chessinterp.nnue.net import Net
from chessinterp.nnue.units import Unit


def weights_file(factor: str) -> str:
    return f"weights/{factor}.js"


def weights_script(net: Net, factor: Unit) -> bytes:
    """static/maps.js reads it."""
    encoded = base64.b64encode(factor_weights(net, factor).astype("<i2").tobytes())
    return b'(globalThis.WEIGHTS ??= {}).%s = "%s";\n' % (factor.name.encode(), encoded)
