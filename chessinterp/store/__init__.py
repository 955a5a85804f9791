"""The warehouse: Parquet batches under DuckDB views. The only code that knows the files."""
