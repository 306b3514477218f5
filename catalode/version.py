"""The release, which snapshots, models and requests name."""

__version__ = "0.1.0"
