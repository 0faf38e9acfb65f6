"""The work of the commands that play no tournament."""
