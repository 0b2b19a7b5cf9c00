"""The games at the table: those that it deals, those on a real table, and the files that keep both."""
