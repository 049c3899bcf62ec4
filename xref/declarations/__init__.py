"""What the index tells of a declaration without resolving a name. Search and navigation share it."""
