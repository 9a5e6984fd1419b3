"""Each kind of file as rows of text cells."""
