"""Child processes and their pipes, and all code that depends on the system."""
