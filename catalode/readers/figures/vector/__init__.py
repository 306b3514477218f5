"""Series out of the paths and the text that a PDF page draws."""
