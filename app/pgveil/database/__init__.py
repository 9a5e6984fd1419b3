"""Finding, starting, reaching and migrating the database."""
