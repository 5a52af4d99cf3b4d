"""One file for each method that a lesson teaches, with its defaults, guards and speed-ups beside it."""
