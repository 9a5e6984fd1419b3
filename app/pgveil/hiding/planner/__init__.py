"""Works out what a strategy must hide, given the targets and what earlier runs published."""
