"""Goals, evidence, the certificate, ratings and sorters. Nothing here knows a game."""
