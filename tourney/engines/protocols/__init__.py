"""A subclass of `Engine` for each wire format. No other package sees protocol text."""
