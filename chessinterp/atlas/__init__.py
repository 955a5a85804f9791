"""The static atlas and the live workbench."""
