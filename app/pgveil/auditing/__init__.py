"""What a release costs and what it still shows. No database."""
