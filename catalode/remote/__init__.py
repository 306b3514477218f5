"""All that uses the network: the public files and Catalysis-hub."""
