"""What a person does where the search falls short: setting ticks, and mending points."""
