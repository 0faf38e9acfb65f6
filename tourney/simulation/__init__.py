"""Runs sorters on made-up results."""
