"""Reports of one experiment in several sources, matched to the digits that were typed."""
