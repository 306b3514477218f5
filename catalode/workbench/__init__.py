"""The workbench: a store's verbs in a browser. It calls `Store` and shows the result."""
