"""What only `init` and the first load of a job use: finding the keys that read a file."""
