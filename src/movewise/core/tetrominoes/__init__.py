"""What games of falling pieces share in reading boards and pieces."""
