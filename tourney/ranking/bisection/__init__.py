"""Finds a commit that is weaker than its parent: a belief picks the games, and evidence decides."""
