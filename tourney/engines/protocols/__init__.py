"""The text that engines send and receive."""
