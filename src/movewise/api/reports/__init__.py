"""Reports on runs and studies: `groups` gathers them, `sheets` and `plots` show them, `page` writes."""
