"""The sorters: coroutines that choose what to compare and when to stop, and return an order."""
