"""One module per group of tables. Each lists its `TABLES` and its derived `VIEWS`."""
