"""From a log's state to the table and the certificate."""
