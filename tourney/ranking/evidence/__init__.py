"""The evidence from which claims are certified."""
