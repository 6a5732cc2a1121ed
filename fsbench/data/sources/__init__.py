"""Where datasets come from: the catalogue, OpenML, UCI and generators."""
