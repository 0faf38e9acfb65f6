"""The one step before an engine plays: it is copied, started, identified and checked."""
