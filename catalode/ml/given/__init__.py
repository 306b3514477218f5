"""A few runs from the user's own rig, and what they say of the rows still to be predicted."""
