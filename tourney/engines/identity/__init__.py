"""What an engine is: the files that it loads, and how it searches."""
