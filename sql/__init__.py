"""The statements that a job runs."""
