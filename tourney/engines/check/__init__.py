"""Trying an engine before it plays, and finding out what a program is."""
