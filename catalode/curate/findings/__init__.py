"""What a curator does about findings: look at them, repair their cells, or waive them."""
