"""The coded concepts, one module per family. `ideas.tsv` names and defines them."""
