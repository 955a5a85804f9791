load_from:
  - python_module: chessinterp.definitions
