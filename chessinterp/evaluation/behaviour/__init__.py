"""Whether explanations can do the work of the units. docs/behaviour.md gives the method."""
