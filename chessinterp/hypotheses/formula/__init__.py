"""The formula language: one formula yields a sentence, Python source and a vectorised form."""
