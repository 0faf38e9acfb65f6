"""What people and scripts see of a tournament: the terminal, the report and the exports."""
