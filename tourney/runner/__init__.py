"""A run: the checks before it, the loop, and which game each slot plays.

It is not called `run`, because a package of that name would replace the function `tourney.run`.
"""
