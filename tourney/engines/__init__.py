"""Engine processes, UCI and USI, clocks, and playing one game."""
