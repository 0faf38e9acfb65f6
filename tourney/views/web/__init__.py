"""`tourney serve`: a log's standings and games in a browser. Nothing here writes to the log."""
