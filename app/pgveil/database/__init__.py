"""Finding, starting and reaching the database."""
