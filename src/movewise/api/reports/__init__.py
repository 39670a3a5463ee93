"""Reports on runs, studies and rankings: sheets and figures, on a page and as files beside it."""
