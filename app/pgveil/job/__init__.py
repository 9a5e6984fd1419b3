"""The job file: what to read, what to hide and who may see the rest."""
