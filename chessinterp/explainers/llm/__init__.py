"""Language models as explainers, through any OpenAI-compatible endpoint."""
