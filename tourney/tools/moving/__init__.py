"""`init --from`: the commands of fastchess and cutechess-cli, and cutechess's engine list."""
