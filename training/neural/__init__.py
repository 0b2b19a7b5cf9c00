"""What the trainers that use torch share."""
