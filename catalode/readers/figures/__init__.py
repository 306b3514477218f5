"""Points out of figures, and the projects and exports of WebPlotDigitizer."""
