"""The checks that can stop a run. Each module keeps one promise of docs/guarantees.md."""
