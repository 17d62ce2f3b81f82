"""Results as plain data, and as the files that each job leaves behind."""
