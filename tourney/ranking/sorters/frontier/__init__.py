"""The default sorter, which plans the cheapest pairs that would reach the goal."""
