"""Tables out of a PDF's text layer."""
