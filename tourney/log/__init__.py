"""The journal, its records, and the state that replaying them gives."""
