"""The server behind the live pages."""
