"""Game records: their format, their files, recording and replay."""
