"""One record for each report, however many sources repeat it."""
