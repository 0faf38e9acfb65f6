"""Playing one game between two engines."""
