"""From an instrument's file to values: `formats` reads it, `samples` splits it, `kinds` analyse."""
