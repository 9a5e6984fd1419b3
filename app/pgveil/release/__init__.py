"""From victims to the view: stage, verify, publish, grant."""
