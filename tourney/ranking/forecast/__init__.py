"""How many more games a goal is likely to take. These are estimates, and certify nothing."""
