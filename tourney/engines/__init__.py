"""Starting engines, talking to them, and checking them before a run."""
