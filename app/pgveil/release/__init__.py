"""From victims to the views that readers query."""
