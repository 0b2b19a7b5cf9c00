"""The measurements behind `meadowgym bench`."""
