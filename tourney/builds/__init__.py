"""From a commit of a git repository to a program in the user's cache."""
