"""Games from record files and logs: finding them, counting them, and leaving out copies."""
