"""The colours of plots and pages."""

BLUE, ORANGE, GREEN, RED, PURPLE, GREY = COLOURS = (
    "#1f6f9f",
    "#e08a1e",
    "#2a9169",
    "#c8452f",
    "#8663a8",
    "#7b848c",
)
