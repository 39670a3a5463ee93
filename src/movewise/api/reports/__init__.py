"""Reports on runs and studies: `groups` gathers them, `tables` and `plots` show them, `page` writes."""
