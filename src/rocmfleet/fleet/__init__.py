"""Work on many hosts at once over fabric, outside a deploy."""
