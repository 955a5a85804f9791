"""The atlas, a static site, and the workbench that `chessinterp serve` adds to it."""
