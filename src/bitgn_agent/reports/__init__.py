"""What happened in past runs, and why."""
