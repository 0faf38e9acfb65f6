"""Plays games on a Dask cluster. Only `access` may be imported without the `cluster` extra."""
