"""What every layer needs: sealed SQL, safe writing, table export, the terminal and limits."""
