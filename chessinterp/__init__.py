"""Read chess neural networks unit by unit.

The public surface is the command line, the settings, the warehouse's views, the scorer helpers
and `chessinterp.definitions`. Every other module is internal and may change.
"""

__version__ = "0.1.0"
