"""How many more games a goal or a test is likely to take. None of this is certified."""
