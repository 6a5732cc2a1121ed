"""Where datasets come from: the catalogue, OpenML, UCI, pinned files and generators."""
