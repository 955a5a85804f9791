"""What an explanation is, the formula language, and the sandbox that runs scorers."""
