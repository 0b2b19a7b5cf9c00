"""All that the page is sent: pictures, sentences and choices, and never a state."""
