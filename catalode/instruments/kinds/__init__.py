"""The kinds of measurement. Each one's module picks its columns, and hands them to its analysis."""
