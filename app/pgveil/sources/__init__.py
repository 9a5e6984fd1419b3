"""Loading a source, of whichever kind, into a job's tables."""
