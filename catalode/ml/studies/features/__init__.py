"""Which features matter. A score after any choice comes from rows that the choice did not see."""
