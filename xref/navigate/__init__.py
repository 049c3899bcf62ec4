"""What names mean: resolution, and the references, calls and hierarchies that follow from it."""
