"""Reading text files, making text safe to show, and suggestions for misspelt words."""
