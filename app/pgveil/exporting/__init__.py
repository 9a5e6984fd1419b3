"""The release as a file."""
