"""What the analysis of a diffraction pattern builds on."""
