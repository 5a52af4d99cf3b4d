"""`python start.py exam`: papers, keys and a Moodle question bank."""
