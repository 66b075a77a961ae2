"""Reports: HTML, tables and figures, all read from one comparison."""
