"""Evidence, the certificate, ratings, sorters and the simulator. Nothing here knows a game."""
