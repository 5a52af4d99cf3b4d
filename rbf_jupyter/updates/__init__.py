"""Bring a student's folder up to a later release, and keep their work.

`python start.py update`, `rbf-course` and the hub share this. It needs only the standard library, so that it
runs before anything is installed.
"""
