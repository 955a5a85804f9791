"""What live pages may ask the server. Each module lists its own functions in `CALLS`."""
